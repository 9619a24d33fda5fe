import { Missing } from '../../core/failure.js';
import { LOCAL_PROFILE } from '../../core/resolving.js';
import { excerpt } from '../../core/text.js';
import type { OwnedProfile } from '../../store/profiles.js';
import { findProfile, localProfile } from '../../store/profiles.js';
import type { Session } from '../../store/store.js';
import type { Permit } from './permission.js';

export async function existingProfile(session: Session, id: string): Promise<OwnedProfile> {
  const profile =
    id === LOCAL_PROFILE ? await localProfile(session) : /^\w+$/.test(id) ? await findProfile(session, id) : undefined;
  if (profile) return profile;
  throw missingProfile(id);
}

export function missingProfile(id: string): Missing {
  return new Missing(
    `There is no profile ${id.startsWith('lt_') ? 'by that token' : excerpt(id)}; "reefbell profiles list" shows their ids.`,
  );
}

/**
 * Finds a further profile that an input refers to, such as a parent. If the caller may not read that profile, the error
 * is the same as if it didn't exist.
 */
export async function readableProfile(session: Session, permit: Permit, id: string): Promise<OwnedProfile> {
  const profile = await existingProfile(session, id);
  if (permit.roleIn(profile.accountId)) return profile;
  throw missingProfile(id);
}
