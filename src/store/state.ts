import { randomBytes } from 'node:crypto';
import type { Audience } from '../core/audience.js';
import { AUDIENCES, isFor } from '../core/audience.js';
import { groupBy } from '../core/collections.js';
import { firstEdition } from '../core/edition.js';
import type { KindName } from '../core/kinds/names.js';
import { type Policy, type PolicyValues, policyFrom } from '../core/policy.js';
import { SECOND } from '../core/time.js';
import { latestStamp, saveEditions } from './editions.js';
import { addMark, newTag, takeEmptyPlace } from './marks.js';
import { prepared } from './prepared.js';
import type { Session } from './store.js';
import type { State } from './tables/state.js';
import type { Threat } from './tables/threats.js';

export async function createState(session: Session, now: number): Promise<void> {
  const [cookieKey, serviceId] = [32, 5].map((size) => randomBytes(size).toString('hex'));
  const epoch = newTag();
  await session.insert('state', [
    { id: 1, epoch, headTag: epoch, cookieKey, serviceId, serialAt: now, certainUntil: now },
  ]);
  await addMark(session, { log: 'changes', seq: 0, tag: epoch });
  // The first editions are dated one second ago, so that the first change can get the current second as its date.
  await saveEditions(
    session,
    AUDIENCES.map((audience) => firstEdition(audience, Math.floor(now / SECOND) - 1, 0)),
  );
}

const states = prepared((query) => query.selectFrom('state').selectAll());

export async function readState(session: Session): Promise<State> {
  const [state] = await states(session);
  if (state) return state;
  throw new Error('the store has no state');
}

export async function updateState({ query }: Session, changes: Partial<State>): Promise<void> {
  await query.updateTable('state').set(changes).execute();
}

export async function bumpVersion(
  { query }: Session,
  version:
    | 'accessVersion'
    | 'sourcesVersion'
    | 'profilesVersion'
    | 'networksVersion'
    | 'allowsVersion'
    | 'rollCall'
    | 'watchesVersion'
    | 'relearnVersion',
): Promise<void> {
  await query
    .updateTable('state')
    .set((state) => ({ [version]: state(version, '+', 1) }))
    .execute();
}

/** How many threats of some kinds are active for an audience. */
export function countActive({ activeCounts }: State, kinds: readonly KindName[], audience: Audience): number {
  const counts: Record<string, number> = JSON.parse(activeCounts);
  return kinds.reduce((sum, kind) => sum + (counts[`${kind} ${audience}`] ?? 0), 0);
}

/** Adds `amount` to the count of active threats for each of these threats. The caller saves the state. */
export function addToActive(state: State, threats: readonly Threat[], amount: number): void {
  const counts: Record<string, number> = JSON.parse(state.activeCounts);
  for (const [kind, own] of groupBy(threats, (threat) => threat.kind))
    for (const audience of AUDIENCES)
      counts[`${kind} ${audience}`] =
        (counts[`${kind} ${audience}`] ?? 0) +
        amount * own.filter(({ audiences }) => isFor(audiences, audience)).length;
  state.activeCounts = JSON.stringify(counts);
}

/** Returns the scoring policy. The server's flags take precedence over stored values, and `overrides` over both. */
export function policyIn({ policy, pinnedPolicy }: State, overrides: PolicyValues = {}): Policy {
  return policyFrom(JSON.parse(policy), JSON.parse(pinnedPolicy), overrides);
}

/**
 * Makes new editions of both audiences' lists. When a caller's audience changes, its new list must be dated later than
 * the one that it had. Returns a position in the log that no earlier cursor has reached.
 */
export async function renewEditions(session: Session, now: number): Promise<number> {
  const state = await readState(session);
  const head = await takeEmptyPlace(session);
  const stamp = Math.max(Math.floor(now / SECOND), (await latestStamp(session)) + 1, state.lastEditStamp + 1);
  await saveEditions(
    session,
    AUDIENCES.map((audience) => firstEdition(audience, stamp, head)),
  );
  await updateState(session, { pendingTopics: 0, editionsVersion: state.editionsVersion + 1 });
  return head;
}
