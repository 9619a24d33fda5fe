import type { AccountChanges } from '../../access/accounts.js';
import { saveAccount } from '../../access/accounts.js';
import { NO_ACCOUNT, releaseCustomers } from '../../access/closing.js';
import { revokeKey } from '../../access/keys.js';
import { audienceOf } from '../../core/principal.js';
import { USUAL_HISTORY } from '../../core/resolving.js';
import { words } from '../../core/text.js';
import { allAccounts, deleteAccount, emptyAccount } from '../../store/accounts.js';
import { dropOldActivity } from '../../store/activity.js';
import { allKeys } from '../../store/keys.js';
import type { NamedMember } from '../../store/members.js';
import { membersOfAccounts } from '../../store/members.js';
import { allProfiles, deleteProfile, updateProfile } from '../../store/profiles.js';
import { allRestrictions } from '../../store/restrictions.js';
import { confirmedSecondFactors } from '../../store/second-factors.js';
import { allSensors, updateSensor } from '../../store/sensors.js';
import type { Session } from '../../store/store.js';
import type { Account, Key, SecondFactor } from '../../store/tables/access.js';
import type { Profile } from '../../store/tables/profiles.js';
import type { Sensor } from '../../store/tables/sensors.js';
import type { Webhook } from '../../store/tables/webhooks.js';
import { allWebhooks, deleteWebhook, updateWebhook } from '../../store/webhooks.js';
import { keepSecondFactors, keepTeams } from './kept-teams.js';

/** The rows that say who may do what, as the store had them before a restore. */
export interface AccessRows {
  accounts: Account[];
  keys: Key[];
  profiles: Profile[];
  sensors: Sensor[];
  webhooks: Webhook[];
  members: NamedMember[];
  secondFactors: SecondFactor[];
  removed: Set<string>;
}

export interface Keeping {
  session: Session;
  now: number;
  /** Adds a line to what the command prints. */
  kept(what: string): void;
}

export async function readAccessRows(session: Session): Promise<AccessRows> {
  const removals = (await allRestrictions(session)).filter(({ kind }) => kind === 'removal');
  return {
    accounts: await allAccounts(session),
    keys: (await allKeys(session)).map(({ email: _email, ...key }) => key),
    profiles: await allProfiles(session),
    sensors: await allSensors(session),
    webhooks: await allWebhooks(session),
    members: await membersOfAccounts(session, undefined),
    secondFactors: await confirmedSecondFactors(session),
    removed: new Set(removals.map(({ subject }) => subject)),
  };
}

/** Keeps every loss of access since the backup. For example, a key that was revoked since then stays revoked. */
export async function keepAccess(keeping: Keeping, later: AccessRows): Promise<void> {
  for (const keep of [keepAccounts, keepTeams, keepSecondFactors, keepKeys, keepProfiles, keepSensors, keepWebhooks])
    await keep(keeping, await readAccessRows(keeping.session), later);
}

function paired<Row extends { id: string }>(restored: Row[], later: Row[]): [Row, Row | undefined][] {
  const byId = new Map(later.map((row) => [row.id, row]));
  return restored.map((row) => [row, byId.get(row.id)]);
}

async function keepAccounts({ session, now, kept }: Keeping, restored: AccessRows, later: AccessRows): Promise<void> {
  for (const [account, since] of paired(restored.accounts, later.accounts)) {
    const keep = async (what: string, changes: AccountChanges): Promise<void> => {
      await saveAccount(session, account.email, changes, now);
      kept(`${account.email} ${what}`);
    };
    if (later.removed.has(account.id)) {
      await releaseCustomers(session, account.id, now);
      await deleteAccount(session, account, now);
      kept(`${account.email} stays deleted`);
    }
    if (!since) continue;
    if (since.personOnly && !account.personOnly) {
      await releaseCustomers(session, account.id, now);
      await emptyAccount(session, account.id, now);
      await keep('stays without an account of its own', NO_ACCOUNT);
    }
    if (account.providerId && since.providerId !== account.providerId)
      await keep('stays apart from its former provider', { providerId: null });
    if (since.requiresFactor && !account.requiresFactor)
      await keep('still requires a second factor', { requiresFactor: 1 });
    if (since.suspended && !account.suspended) await keep('stays suspended', { suspended: 1 });
    if (!since.operator && account.operator)
      await keep('is no longer an operator', { operator: 0, audience: since.audience });
    else if (audienceOf(since) === 'public' && audienceOf(account) === 'internal')
      await keep('keeps the public audience', { audience: 'public' });
    if (since.passwordHash !== account.passwordHash)
      await keep('keeps its new password', { passwordHash: since.passwordHash });
  }
}

async function keepKeys({ session, now, kept }: Keeping, restored: AccessRows, later: AccessRows): Promise<void> {
  const known = new Set(restored.keys.map(({ id }) => id));
  for (const [key, since] of paired(restored.keys, later.keys)) {
    if (key.revokedAt === null && (later.removed.has(key.id) || since?.revokedAt)) {
      await revokeKey(session, key, since?.revokedAt ?? now);
      kept(`the key ${key.id} stays revoked`);
    } else if (since && since.expiresAt < key.expiresAt) {
      // The key was rotated after the backup, and its user now has the replacement. Keep the replacement too, which is
      // recognised by having the same account, kind and name.
      const isSuccessor = ({ id, accountId, kind, name }: Key): boolean =>
        !known.has(id) && accountId === key.accountId && kind === key.kind && name === key.name;
      await session.upsert('keys', [since, ...later.keys.filter(isSuccessor)]);
      kept(`the key ${key.id} stays rotated`);
    }
  }
}

async function keepProfiles(keeping: Keeping, restored: AccessRows, later: AccessRows): Promise<void> {
  const { session, now, kept } = keeping;
  for (const [profile, since] of paired(restored.profiles, later.profiles)) {
    const { id, token, fromRanges } = profile;
    if (later.removed.has(id)) {
      await deleteProfile(session, id, now);
      kept(`the profile ${id} stays removed`);
    }
    if (!since) continue;
    if (since.token !== token) {
      const { tsigSecret, oldToken, oldTsigSecret, oldUntil } = since;
      await updateProfile(session, id, { token: since.token, tsigSecret, oldToken, oldTsigSecret, oldUntil });
      kept(`the profile ${id} keeps its new token and key`);
    }
    if (words(fromRanges).some((range) => !words(since.fromRanges).includes(range))) {
      await updateProfile(session, id, { fromRanges: since.fromRanges, notify: since.notify });
      kept(`the profile ${id} keeps its new addresses for transfers`);
    }
    await keepResolving(keeping, profile, since);
  }
}

async function keepResolving({ session, now, kept }: Keeping, profile: Profile, since: Profile): Promise<void> {
  const { id } = profile;
  const { resolverId, linkSecret, clients, linked, linkedUntil, history } = since;
  if (resolverId !== profile.resolverId || linkSecret !== profile.linkSecret) {
    await updateProfile(session, id, { resolverId, linkSecret });
    kept(`the profile ${id} keeps its new resolver id and link address`);
  }
  if (words(profile.clients).some((range) => !words(clients).includes(range)) || linked !== profile.linked) {
    await updateProfile(session, id, { clients, linked, linkedUntil });
    kept(`the profile ${id} keeps its new client addresses`);
  }
  if ((history ?? USUAL_HISTORY) < (profile.history ?? USUAL_HISTORY)) {
    await updateProfile(session, id, { history });
    await dropOldActivity(session, now);
    kept(`the profile ${id} keeps its shorter history`);
  }
}

async function keepSensors({ session, kept }: Keeping, restored: AccessRows, later: AccessRows): Promise<void> {
  for (const [{ id, status, hash }, since] of paired(restored.sensors, later.sensors)) {
    if (status === 'revoked') continue;
    if (later.removed.has(id) || since?.status === 'revoked') {
      await updateSensor(session, id, { status: 'revoked' });
      kept(`the sensor ${id} stays revoked; "reefbell sensors revoke ${id}" takes its evidence back again`);
    } else if (since && since.hash !== hash) {
      await updateSensor(session, id, { hash: since.hash, makerId: since.makerId, makerRole: since.makerRole });
      kept(`the sensor ${id} keeps its new token`);
    }
  }
}

async function keepWebhooks({ session, kept }: Keeping, restored: AccessRows, later: AccessRows): Promise<void> {
  for (const [{ id, secret, disabledReason }, since] of paired(restored.webhooks, later.webhooks)) {
    if (later.removed.has(id)) {
      await deleteWebhook(session, id);
      kept(`the webhook ${id} stays removed`);
    }
    if (since && since.secret !== secret) {
      await updateWebhook(session, id, { secret: since.secret, oldSecret: since.oldSecret, oldUntil: since.oldUntil });
      kept(`the webhook ${id} keeps its new secret`);
    }
    if (since?.disabledReason && !disabledReason) {
      await updateWebhook(session, id, { disabledReason: since.disabledReason });
      kept(`the webhook ${id} stays off`);
    }
  }
}
