import type { Operations, Output } from '../../lib/admin.js';

export type Profile = Output<'profiles show'>;

export interface ProfileProps {
  profile: Profile;
  /** The operator's, which reach every profile, or the account's own. */
  api: Operations;
}
