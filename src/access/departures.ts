import type { Role } from '../core/principal.js';
import { isAtLeast } from '../core/principal.js';
import { deleteInvitesWith } from '../store/sign-ins.js';
import { allWebhooks } from '../store/webhooks.js';
import type { Grants } from './grants.js';
import { allGrantsOf, dormantGrantsOf, roleIn } from './grants.js';
import { newResolverSecrets } from './secrets.js';

// This file ends the credentials that a person made, once that person is no longer trusted.

import type { Made } from '../core/principal.js';
import { audienceOf } from '../core/principal.js';
import { accountById } from '../store/accounts.js';
import { allKeys } from '../store/keys.js';
import { allProfiles, updateProfile } from '../store/profiles.js';
import { allSensors, updateSensor } from '../store/sensors.js';
import { inviteIdOf, invitesConcerning } from '../store/sign-ins.js';
import { bumpVersion } from '../store/state.js';
import type { Session } from '../store/store.js';
import type { Account } from '../store/tables/access.js';
import { updateWebhook } from '../store/webhooks.js';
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
  /** Only list the items, and end none. */
  keep: boolean;
  /** A person who was suspended or has left the service. Everything that they made ends, whatever their role was. */
  goneId?: string;
  /** A person who was taken out of an account. Their manage keys end too. */
  removedId?: string;
  /**
   * The account that `accounts set --no-operator` names. Everything that the person at its address made as an operator
   * ends, even if they lost the role earlier.
   */
  demotedId?: string;
}

/**
 * Notes the roles that some people have before a change. Call the result after the change has been saved, and it ends
 * what each person made in a role that they have lost.
 */
export async function watchRoles(
  session: Session,
  people: readonly Account[],
): Promise<(departure: Departure, now: number) => Promise<MadeItem[]>> {
  // A suspension takes roles away, and a role can also be taken from someone who is suspended already.
  // So each person's roles are compared twice: with suspensions counted, and with suspensions ignored.
  const viewsOf = async (person: Account): Promise<Grants[]> => [
    await allGrantsOf(session, person),
    await dormantGrantsOf(session, person),
  ];
  const watched = new Map<string, [Account, Grants[]]>();
  for (const person of people) watched.set(person.id, [person, await viewsOf(person)]);
  return async (departure, now) => {
    const items: MadeItem[] = [];
    for (const [person, before] of watched.values()) {
      const after = await viewsOf(person);
      const hasFallenBelow = (role: Role, ownerId: string | null): boolean =>
        before.some((view, at) => {
          const [had, has] = [roleIn(view, ownerId), roleIn(after[at] as Grants, ownerId)];
          return had !== undefined && !isAtLeast(has, had) && !isAtLeast(has, role);
        });
      const isNoOperator = roleIn(after[0] as Grants, null) !== 'owner';
      const lostOperator = hasFallenBelow('owner', null) || (person.id === departure.demotedId && isNoOperator);
      const isLost: IsLost = ({ makerId, makerRole, accountId }) => {
        if (makerId !== person.id) return false;
        if (person.id === departure.goneId) return true;
        if (makerRole === 'operator') return lostOperator;
        return makerRole !== null && hasFallenBelow(makerRole, accountId);
      };
      items.push(...(await endWhatWasMade(session, person, isLost, departure, now)));
    }
    return items;
  };
}

type IsLost = (made: Made & { accountId: string | null }) => boolean;

async function endWhatWasMade(
  session: Session,
  person: Account,
  isTheirs: IsLost,
  { keep, goneId, removedId, demotedId }: Departure,
  now: number,
): Promise<MadeItem[]> {
  const items: MadeItem[] = [];
  async function settle(item: Omit<MadeItem, 'ended'>, mustEnd: boolean, end: () => Promise<unknown>): Promise<void> {
    items.push({ ...item, ended: mustEnd && !keep });
    if (mustEnd && !keep) await end();
  }

  for (const key of await allKeys(session)) {
    // An admin key of a former operator can never work, whoever made it.
    const isVoid = key.kind === 'admin' && key.accountId === person.id && person.id === demotedId;
    const actsAsThem = key.kind === 'manage' && key.accountId === person.id && [goneId, removedId].includes(person.id);
    const { email, ...stored } = key;
    if (keyStatus(key, now) === 'active' && (isTheirs(key) || actsAsThem || isVoid))
      await settle({ kind: 'key', id: key.id, name: `${key.kind} key of ${email}` }, true, () =>
        revokeKey(session, stored, now),
      );
  }
  for (const profile of (await allProfiles(session)).filter(isTheirs)) {
    // The addresses in `fromRanges` can transfer the zone without a key, so they are cleared along with the secrets.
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
  for (const { id, url } of (await allWebhooks(session)).filter(isTheirs)) {
    const disabledReason = `${person.email}, who made it, ${person.id === goneId ? 'was suspended or has left' : person.id === demotedId ? 'is no longer an operator' : 'has lost their role'}.`;
    await settle({ kind: 'webhook', id, name: new URL(url).origin }, true, () =>
      updateWebhook(session, id, { disabledReason }),
    );
  }
  for (const invite of await invitesConcerning(session, person, now)) {
    // An invitation that is still open would give the person the role back.
    if (
      isTheirs(invite) ||
      (invite.operator && invite.email === person.email && [goneId, demotedId].includes(person.id))
    )
      await settle({ kind: 'invitation', id: inviteIdOf(invite), name: invite.email ?? '' }, true, () =>
        deleteInvitesWith(session, { hash: invite.hash }),
      );
  }
  await bumpVersion(session, 'accessVersion');
  return items;
}

/** Returns one line for the audit log for each item that was ended. */
export function describeEnded(made: readonly MadeItem[]): string[] {
  return made.filter(({ ended }) => ended).map(({ kind, id }) => `ended the ${kind} ${id}`);
}
