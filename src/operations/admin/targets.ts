import { missingAccount, normaliseEmail } from '../../access/accounts.js';
import { existingKey, missingKey } from '../../access/keys.js';
import type { Target } from '../../contract/admin/permissions.js';
import { Failure, Forbidden, Missing } from '../../core/failure.js';
import type { Principal, Role } from '../../core/principal.js';
import { highestRole } from '../../core/principal.js';
import { excerpt, printable } from '../../core/text.js';
import { alertNumberIn, missingAlert } from '../../publish/alerts.js';
import { findAccount } from '../../store/accounts.js';
import { alertsOfAccounts, EVERY_ALERT, findAlert, OPERATOR } from '../../store/alerts.js';
import { findSensor } from '../../store/sensors.js';
import { inviteWithId } from '../../store/sign-ins.js';
import type { Session } from '../../store/store.js';
import type { Key } from '../../store/tables/access.js';
import { existingSensor } from '../sensors.js';
import type { CallerRoles } from './caller-roles.js';
import { existingProfile, missingProfile } from './find-profile.js';
import { existingWebhook, missingWebhook } from './find-webhook.js';

// Finds the account that owns an operation's target, such as a profile or a key, and the caller's role there.

export type TargetInput = Partial<Record<'id' | 'email' | 'profile' | 'customer', string>> & { manage?: boolean };

export interface FoundTarget {
  /**
   * An account's id, or null for the service itself. Undefined if the input names an account that doesn't exist yet.
   */
  ownerId: string | null | undefined;
  role: Role | undefined;
  /** What to tell a caller who may not read the thing. The words are the same as when the thing doesn't exist. */
  missing: Missing;
}

type Finder = (session: Session, input: TargetInput, principal: Principal, roles: CallerRoles) => Promise<FoundTarget>;

function heldAs(roles: CallerRoles, ownerId: string | null, missing: Missing): FoundTarget {
  return { ownerId, role: roles.roleIn(ownerId), missing };
}

/** Only owners may see keys, webhooks and invitations, so a caller with another role is told that none exists. */
function forOwners(found: FoundTarget): FoundTarget {
  return found.role === 'owner' ? found : { ...found, role: undefined };
}

const account: Finder = async (session, { email }, { accountId }, roles) => {
  const missing = missingAccount(email ?? '');
  if (email === undefined) {
    if (accountId === null) throw new Failure("Give the account's address with --email.");
    return heldAs(roles, accountId, new Missing('You have no role in this account that you can use.'));
  }
  const found = await findAccount(session, normaliseEmail(email));
  return found
    ? heldAs(roles, found.id, missing)
    : { ownerId: undefined, role: roles.isAdmin ? 'owner' : undefined, missing };
};

const profile: Finder = async (session, { id = '' }, _principal, roles) =>
  heldAs(roles, (await existingProfile(session, id)).accountId, missingProfile(id));

export const TARGET_FINDERS: Record<Exclude<Target, 'service' | 'person' | 'each account'>, Finder> = {
  account,
  profile,

  holder(session, input, principal, roles) {
    if (input.email !== undefined) return account(session, input, principal, roles);
    // A new sensor goes to the account of the profile that it is for.
    if (input.profile && !roles.isAdmin) return profile(session, { id: input.profile }, principal, roles);
    if (!roles.isAdmin && !principal.isOperator) return account(session, input, principal, roles);
    return Promise.resolve(heldAs(roles, null, missingAccount('')));
  },

  async 'key holder'(session, input, principal, roles) {
    if (!input.manage || roles.isAdmin) return account(session, input, principal, roles);
    const { id, email } = principal.person ?? {};
    if (input.email !== undefined && normaliseEmail(input.email) !== email)
      throw new Forbidden('A manage key acts as a person, so you can make one only for yourself.');
    return { ownerId: id, role: 'owner', missing: missingAccount('') };
  },

  async customer(session, { customer = '' }, _principal, roles) {
    const found = await findAccount(session, normaliseEmail(customer));
    const missing = new Missing(`There is no customer ${excerpt(customer)}.`);
    if (!found?.providerId) throw missing;
    // The caller needs a role in both accounts. A member of the customer's account alone counts as a viewer, and so
    // can't remove the customer.
    const [inProvider, inCustomer] = [roles.roleIn(found.providerId), roles.roleIn(found.id)];
    return { ownerId: found.providerId, role: inCustomer && (inProvider ?? 'viewer'), missing };
  },

  async sensor(session, { id = '' }, _principal, roles) {
    // Only an admin may give a sensor's name in place of its id.
    const sensor = await (roles.isAdmin
      ? existingSensor(session, printable(id))
      : findSensor(session, 'id', printable(id)));
    const missing = new Missing(`You have no sensor ${id.startsWith('sn_') ? 'by that token' : excerpt(id)}.`);
    if (!sensor) throw missing;
    return heldAs(roles, sensor.accountId, missing);
  },

  async alert(session, { id = '' }, _principal, roles) {
    const reader = roles.roleIn(null)
      ? EVERY_ALERT
      : alertsOfAccounts([...roles.grants.values()].map((own) => own.account));
    const alert = await findAlert(session, reader, alertNumberIn(id));
    if (!alert) throw missingAlert(id);
    const ownerId = alert.owner === OPERATOR ? null : alert.owner;
    return { ownerId, role: roleForAlert(roles, ownerId), missing: missingAlert(id) };
  },

  async key(session, { id = '' }, principal, roles) {
    const key = await existingKey(session, id);
    return {
      ownerId: key.accountId,
      role: managesKey(principal, roles, key) ? 'owner' : undefined,
      missing: missingKey(id),
    };
  },

  webhook: async (session, { id = '' }, _principal, roles) =>
    forOwners(heldAs(roles, (await existingWebhook(session, id)).accountId, missingWebhook(id))),

  async invitation(session, { id = '' }, _principal, roles) {
    const invite = await inviteWithId(session, id);
    const missing = new Missing(`There is no invitation ${excerpt(id)}; "reefbell invitations list" shows their ids.`);
    // A link that only sets a password belongs to no account, so only an admin may see or withdraw it.
    if (!invite || (invite.accountId === null && !roles.isAdmin)) throw missing;
    return forOwners(heldAs(roles, invite.accountId, missing));
  },
};

/** A role in an operator's account also applies to the alerts of every other account. */
export function roleForAlert(roles: CallerRoles, ownerId: string | null): Role | undefined {
  return highestRole([roles.roleIn(ownerId), roles.roleIn(null)]);
}

/**
 * Rotating a key reveals the new secret to the caller. So only an admin may manage an admin key, and only an admin or
 * the key's own person may manage a manage key.
 */
export function managesKey({ person }: Principal, roles: CallerRoles, { kind, accountId }: Key): boolean {
  if (roles.isAdmin || kind === 'admin') return roles.isAdmin;
  return kind === 'manage' ? accountId === person?.id : roles.roleIn(accountId) === 'owner';
}
