import { Failure } from '../core/failure.js';
import { isOperators } from '../core/principal.js';
import { accountById } from '../store/accounts.js';
import type { OwnedProfile } from '../store/profiles.js';
import { allProfiles, ancestryOf, descendantsOf, setParent } from '../store/profiles.js';
import type { Session } from '../store/store.js';

// This file decides which profile may be the parent of another.

/** How deeply profiles may be nested, counting the topmost parent and the lowest child. */
const LONGEST_LINE = 5;

/**
 * A parent must belong to the child's account or to its provider. The service's own profiles belong to every operator.
 */
async function mayInherit(session: Session, child: OwnedProfile, parent: OwnedProfile): Promise<boolean> {
  if (parent.accountId === child.accountId || (isOperators(parent) && isOperators(child))) return true;
  if (child.providerId === null) return false;
  if (parent.accountId !== null) return parent.accountId === child.providerId;
  return (await accountById(session, child.providerId))?.operator === 1;
}

export async function adoptParent(
  session: Session,
  child: OwnedProfile,
  parent: OwnedProfile,
  now: number,
): Promise<void> {
  if (!(await mayInherit(session, child, parent)))
    throw new Failure(
      `${parent.name} can't be the parent: a parent must belong to the same account, or to its provider.`,
    );
  const above = await ancestryOf(session, parent.id);
  if (above.some(({ id }) => id === child.id))
    throw new Failure(`${parent.name} can't be the parent, because ${child.name} would then inherit from itself.`);
  if (above.length + 1 + (await descendantsOf(session, child.id)).length > LONGEST_LINE)
    throw new Failure(`Profiles can be nested ${LONGEST_LINE} deep at most; choose a parent that is higher up.`);
  await setParent(session, child, parent, now);
}

/** Call this when an account's provider has changed, or when the account is no longer an operator's. */
export async function detachStrayProfiles(session: Session, now: number): Promise<void> {
  const profiles = new Map((await allProfiles(session)).map((profile) => [profile.id, profile]));
  for (const child of profiles.values()) {
    const parent = profiles.get(child.parentId ?? '');
    if (parent && !(await mayInherit(session, child, parent))) await setParent(session, child, undefined, now);
  }
}
