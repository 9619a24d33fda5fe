import { roleMayRun } from '../../../src/contract/admin/permissions.js';
import type { Operations, Output } from '../../lib/admin.js';

export type Profile = Output<'profiles show'>;

/** A profile as a technician or an owner sees it. */
export type ProfileWithSecrets = Required<Profile>;

export function hasSecrets(profile: Profile): profile is ProfileWithSecrets {
  return profile.token !== undefined;
}

export function mayChange({ role }: Profile): boolean {
  return roleMayRun(role, 'profiles set');
}

export interface ProfileProps<Shown = Profile> {
  profile: Shown;
  /** The admin's operations, which reach every profile, or the account's own operations. */
  api: Operations;
}
