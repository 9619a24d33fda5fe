import { existingAccount, missingAccount } from '../../access/accounts.js';
import { PERMISSIONS } from '../../contract/admin/permissions.js';
import type { OperationName } from '../../contract/admin/routes.js';
import { routeOf } from '../../contract/admin/routes.js';
import { Forbidden, Missing } from '../../core/failure.js';
import type { Made, Principal, Role } from '../../core/principal.js';
import { isAtLeast, NO_MAKER } from '../../core/principal.js';
import type { Owners } from '../../store/holdings.js';
import type { TeamAccount } from '../../store/members.js';
import type { Session } from '../../store/store.js';
import type { CallerRoles } from './caller-roles.js';
import { rolesOfCaller } from './caller-roles.js';
import type { TargetInput } from './targets.js';
import { TARGET_FINDERS } from './targets.js';

/** What `requirePermission` found out, for the operation's handler. */
export interface Permit extends CallerRoles {
  /** The owner of the thing that the operation acts on: an account's id, or null for the service itself. */
  ownerId: string | null | undefined;
  /** For an operation that lists things, the owners whose things the list may show. */
  listed: Owners;
  /** The maker to record for anything that the operation makes. */
  made: Made;
}

const NEEDS: Record<Role, string> = {
  viewer: 'a role',
  technician: "a technician's or an owner's role",
  owner: "an owner's role",
};

/**
 * Checks a caller's permission for any operation. The answer is 404 for something that the caller may not read, and 403
 * for something that they may read but not change.
 */
export async function requirePermission(
  session: Session,
  principal: Principal,
  name: OperationName,
  input: TargetInput,
): Promise<Permit> {
  const [least, target] = PERMISSIONS[name];
  const roles = await rolesOfCaller(session, principal);
  const permit = (ownerId: Permit['ownerId'], listed: Owners = []): Permit => ({
    ...{ ...roles, ownerId, listed },
    made: makerOf(principal, roles, ownerId),
  });

  if (target === 'person')
    return permit(roles.grants.has(principal.person?.id ?? '') ? principal.person?.id : undefined);
  if (target === 'each account')
    return { ...permit(undefined), listed: await listedOwners(session, principal, roles, least, input) };
  if (target === 'service') {
    const role = roles.reachesService ? roles.roleIn(null) : undefined;
    if (isAtLeast(role, least)) return permit(null);
    throw new Forbidden(
      role ? `This needs ${NEEDS[least]} in the operator's account.` : 'Only an operator may do this.',
    );
  }

  const { ownerId, role, missing } = await TARGET_FINDERS[target](session, input, principal, roles);
  if (!role) throw missing;
  if (isAtLeast(role, least)) return permit(ownerId);
  const refusal = `This needs ${NEEDS[least]}, and you are a ${role}. Ask one of the account's owners.`;
  throw routeOf(name).method === 'GET' ? new Missing(refusal) : new Forbidden(refusal);
}

/**
 * Chooses whose things a list shows. If the input names an account, the list shows only that account. Otherwise an
 * admin or a manage key gets every account that it may read, and other callers get their current account and its
 * customers.
 */
async function listedOwners(
  session: Session,
  principal: Principal,
  roles: CallerRoles,
  least: Role,
  { email }: TargetInput,
): Promise<Owners> {
  const named = email === undefined ? undefined : await existingAccount(session, email);
  if (roles.isAdmin) return named && [named.id];
  if (named && !roles.roleIn(named.id)) throw missingAccount(email ?? '');
  const isShown = ({ id, providerId }: TeamAccount): boolean =>
    named
      ? id === named.id
      : principal.via === 'manage key' || [id, providerId ?? id].includes(principal.accountId ?? '');
  const shown = [...roles.grants.values()].filter(({ account, role }) => isShown(account) && isAtLeast(role, least));
  return shown.flatMap(({ account }) => (account.operator ? [account.id, null] : account.id));
}

function makerOf({ person }: Principal, roles: CallerRoles, ownerId: Permit['ownerId']): Made {
  if (!person) return NO_MAKER;
  const role = ownerId === undefined ? undefined : roles.roleIn(ownerId);
  const isOperatorsOwn = ownerId === null || roles.grants.get(ownerId ?? '')?.account.operator === 1;
  return {
    makerId: person.id,
    makerRole: roles.isAdmin || (isOperatorsOwn && role === 'owner') ? 'operator' : (role ?? null),
  };
}
