import type { Grants } from '../../access/grants.js';
import { roleIn, usableGrantsOf } from '../../access/grants.js';
import { Forbidden } from '../../core/failure.js';
import type { Principal, Role } from '../../core/principal.js';
import { accountById } from '../../store/accounts.js';
import type { Session } from '../../store/store.js';

// What a caller may reach, read from the store just before an operation runs.

/** A caller's roles at this moment. */
export interface CallerRoles {
  /** An operator's owner in the console, with an admin key or on the command line. An admin manages everything. */
  isAdmin: boolean;
  /** Whether the caller came in by a way that leads to the service's own operations. */
  reachesService: boolean;
  grants: Grants;
  /** The role for something that an account holds. Null stands for the service itself. */
  roleIn(ownerId: string | null): Role | undefined;
}

/** The roles are read again for each operation, because an upload or a queue can put minutes between signing in and running. */
export async function rolesOfCaller(session: Session, principal: Principal): Promise<CallerRoles> {
  const { via } = principal;
  const grants = await grantsOfCaller(session, principal);
  const reachesService = via === 'command line' || via === 'admin key' || via === 'console';
  const isAdmin = via === 'command line' || (reachesService && roleIn(grants, null) === 'owner');
  return { isAdmin, reachesService, grants, roleIn: (ownerId) => (isAdmin ? 'owner' : roleIn(grants, ownerId)) };
}

async function grantsOfCaller(session: Session, { via, person, accountId }: Principal): Promise<Grants> {
  if (via === 'command line') return new Map();
  if (!person) throw new Forbidden("Only an account's people and keys may do this.");
  const actsAsAccount = via === 'admin key' || via === 'live key';
  const actor = await accountById(session, actsAsAccount ? (accountId ?? '') : person.id);
  if (!actor || actor.suspended) throw new Forbidden('Your account has just been suspended or removed.');
  return actsAsAccount
    ? new Map([[actor.id, { account: actor, role: 'owner', team: actor }]])
    : usableGrantsOf(session, actor);
}
