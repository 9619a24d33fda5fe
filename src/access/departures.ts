import { newResolverSecrets } from './secrets.js';

// What happens to credentials when the person behind them is no longer trusted.

import { Failure } from '../core/failure.js';
import type { Made } from '../core/principal.js';
import { audienceOf } from '../core/principal.js';
import { accountById, deleteAccount, workingOperators } from '../store/accounts.js';
import { allKeys, keysOf } from '../store/keys.js';
import { allProfiles, deleteProfile, profilesOf, updateProfile } from '../store/profiles.js';
import { allSensors, sensorsOf, updateSensor } from '../store/sensors.js';
import { deleteInvite, inviteIdOf, invitesConcerning } from '../store/sign-ins.js';
import { unsettleSource } from '../store/sources.js';
import { bumpVersion } from '../store/state.js';
import type { Session, Store } from '../store/store.js';
import type { Account } from '../store/tables/access.js';
import type { Sensor } from '../store/tables/sensors.js';
import { deleteWebhooksOf, updateWebhook, webhooksOf } from '../store/webhooks.js';
import { OPERATOR_EMAIL } from './accounts.js';
import { keyStatus, revokeKey } from './keys.js';
import { newProfileSecrets, newSensorToken } from './secrets.js';

/** One thing that a person made, and what became of it when they were suspended or lost a role. */
export interface MadeItem {
  kind: 'key' | 'profile' | 'sensor' | 'webhook' | 'invitation';
  id: string;
  name: string;
  ended: boolean;
}

export interface Departure {
  person: Account;
  /** A suspension ends what the person made in any role. Losing the operator's role ends what they made in it. */
  isSuspension: boolean;
  /** Only list the items, and end none. */
  keep: boolean;
}

/** Call it after the account has been saved, so that each profile and sensor is judged by the audience it now has. */
export async function endWhatWasMade(session: Session, departure: Departure, now: number): Promise<MadeItem[]> {
  const { person, isSuspension, keep } = departure;
  const isTheirs = (made: Made): boolean =>
    made.makerId === person.id && (isSuspension || made.makerRole === 'operator');
  const items: MadeItem[] = [];
  async function settle(item: Omit<MadeItem, 'ended'>, mustEnd: boolean, end: () => Promise<unknown>): Promise<void> {
    items.push({ ...item, ended: mustEnd && !keep });
    if (mustEnd && !keep) await end();
  }

  for (const key of await allKeys(session)) {
    // An admin key of a former operator can never work, whoever made it.
    const isVoid = key.kind === 'admin' && key.accountId === person.id && !person.operator;
    const { email, ...stored } = key;
    if (keyStatus(key, now) === 'active' && (isTheirs(key) || isVoid))
      await settle({ kind: 'key', id: key.id, name: `${key.kind} key of ${email}` }, true, () =>
        revokeKey(session, stored, now),
      );
  }
  for (const profile of (await allProfiles(session)).filter(isTheirs)) {
    // Its `from` addresses open the zone just as its key does.
    const closed = {
      ...newProfileSecrets(),
      oldToken: null,
      oldTsigSecret: null,
      oldUntil: 0,
      fromRanges: '',
      notify: '',
      // The resolver id stays, so that the network goes on resolving. The person can no longer link their own address.
      linkSecret: newResolverSecrets().linkSecret,
    };
    await settle({ kind: 'profile', id: profile.id, name: profile.name }, audienceOf(profile) === 'internal', () =>
      updateProfile(session, profile.id, closed),
    );
  }
  for (const sensor of (await allSensors(session)).filter((own) => isTheirs(own) && own.status !== 'revoked')) {
    const owner = sensor.accountId === null ? undefined : await accountById(session, sensor.accountId);
    await settle({ kind: 'sensor', id: sensor.id, name: sensor.name }, audienceOf(owner) === 'internal', () =>
      updateSensor(session, sensor.id, { hash: newSensorToken().hash }),
    );
  }
  for (const { id, url } of (await webhooksOf(session, undefined)).filter(isTheirs)) {
    const disabledReason = `${person.email}, who made it, ${isSuspension ? 'was suspended or has left' : 'is no longer an operator'}.`;
    await settle({ kind: 'webhook', id, name: new URL(url).origin }, true, () =>
      updateWebhook(session, id, { disabledReason }),
    );
  }
  for (const invite of await invitesConcerning(session, person, now)) {
    // An invitation that is still open would give the person the role back.
    if (isTheirs(invite) || (invite.operator && invite.email === person.email))
      await settle({ kind: 'invitation', id: inviteIdOf(invite), name: invite.email ?? '' }, true, () =>
        deleteInvite(session, invite.hash),
      );
  }
  await bumpVersion(session, 'accessVersion');
  return items;
}

/** For when an address's true owner takes over an account that a stranger may have signed up for. */
export async function endAllHeldBy(session: Session, { id }: Account, now: number): Promise<void> {
  for (const key of await keysOf(session, id)) await revokeKey(session, key, now);
  for (const profile of await profilesOf(session, id)) await deleteProfile(session, profile.id);
  for (const sensor of await sensorsOf(session, id))
    if (sensor.status !== 'revoked') await beginRevoking(session, sensor);
  await deleteWebhooksOf(session, id);
}

export async function holdsAnything(session: Session, { id }: Account): Promise<boolean> {
  for (const list of [keysOf, profilesOf, sensorsOf, webhooksOf]) if ((await list(session, id)).length > 0) return true;
  return false;
}

/** The step that makes a revocation certain. The server then takes the sensor's evidence back. */
async function beginRevoking(session: Session, sensor: Sensor): Promise<void> {
  await updateSensor(session, sensor.id, { status: 'revoked' });
  await unsettleSource(session, sensor.sourceId, { standing: 'withdrawn' });
  await bumpVersion(session, 'accessVersion');
}

/** The account that holds the first keys can't sign in, so it doesn't count beside a person's. */
export async function refuseLastOperator(session: Session, account: Account): Promise<void> {
  const others = (await workingOperators(session)).filter(({ id }) => id !== account.id);
  if (account.operator && others.every(({ email }) => email === OPERATOR_EMAIL))
    throw new Failure(`${account.email} is the last operator; make another one first.`);
}

/** Revoke the account's sensors first, which takes back their evidence. Gives what the person had made for others. */
export function closeAccount(store: Store, account: Account, now: number): Promise<MadeItem[]> {
  return store.write(async (session) => {
    await refuseLastOperator(session, account);
    await deleteAccount(session, account);
    return endWhatWasMade(session, { person: account, isSuspension: true, keep: false }, now);
  });
}
