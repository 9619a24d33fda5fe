import type { Grants } from '../../access/grants.js';
import { roleIn, usableGrantsOf } from '../../access/grants.js';
import { Forbidden } from '../../core/failure.js';
import type { Principal, Role } from '../../core/principal.js';
import { accountById } from '../../store/accounts.js';
import type { Session } from '../../store/store.js';

// Works out a caller's roles. They are read from the store just before each operation runs.

export interface CallerRoles {
  /**
   * An admin manages everything. An admin is whoever uses the command line or an admin key, or an owner of an
   * operator's account who uses the console.
   */
  isAdmin: boolean;
  /**
   * Whether the caller used the command line, an admin key or the console. Only those can operate the whole service.
   */
  reachesService: boolean;
  grants: Grants;
  /** Returns the caller's role for anything that this account owns. Null stands for the service itself. */
  roleIn(ownerId: string | null): Role | undefined;
}

/**
 * The roles are read again for each operation, because an upload or a queue can delay an operation for minutes after
 * the caller was authenticated.
 */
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
