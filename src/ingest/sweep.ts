import { createHash } from 'node:crypto';
import { batchesOf } from '../core/collections.js';
import type { Ruling } from '../core/kinds/kind.js';
import { builtInKnowledge } from '../core/known/index.js';
import { giveWay, pages } from '../core/pages.js';
import { DEFAULT_POLICY, type Policy } from '../core/policy.js';
import type { Oversight, Progress } from '../core/progress.js';
import { markSwept } from '../store/allow-sweeps.js';
import { subjectIdsAfter, subjectIdsBelow, subjectsById } from '../store/evidence.js';
import { guardFor } from '../store/guard-rules.js';
import { policyIn, readState, updateState } from '../store/state.js';
import { unjudgedSubjectIds, unmarkSubjects } from '../store/subjects.js';
import type { State } from '../store/tables/state.js';
import type { ActiveThreat } from '../store/threats.js';
import { activeAfter } from '../store/threats.js';
import { type Held, heldAfter } from '../store/unlisted.js';
import type { Ingest } from './ingest.js';
import { changed, judge, judgeAgain } from './judge.js';
import { JOB_BATCH_SIZE } from './transaction.js';

export interface Swept {
  retracted: string[];
  listed: string[];
}

const READ_AT_ONCE = 10_000;
export const SCANNED_AT_ONCE: number = 50_000;

let builtInDigest: string | undefined;

/** Returns a text that changes when the protection lists change, or when an upgrade brings new built-in lists. */
export function guardSignature(state: State): string {
  builtInDigest ??= createHash('sha256').update(JSON.stringify(builtInKnowledge())).digest('hex').slice(0, 12);
  return `${builtInDigest}-${state.guardVersion}`;
}

export function isGuardSwept(state: State): boolean {
  return state.sweptGuard === guardSignature(state);
}

/**
 * Judges again the listed and held values on which the guard's ruling has changed. The sweep is marked as done only at
 * its end, so an interrupted sweep runs again.
 */
export async function sweepGuard(ingest: Ingest, signal?: AbortSignal, onProgress?: Progress): Promise<Swept> {
  const { store } = ingest;
  const swept: Swept = { retracted: [], listed: [] };
  const state = await readState(store);
  if (isGuardSwept(state)) return swept;

  let done = 0;
  async function settle<Row extends { value: string }>(
    page: Row[],
    isStale: (row: Row, ruling: Ruling) => boolean,
  ): Promise<void> {
    const guard = await guardFor(
      store,
      page.map(({ value }) => value),
    );
    const stale = page.filter((row) => isStale(row, guard.rule(row.value))).map(({ value }) => value);
    for (const values of batchesOf(stale, JOB_BATCH_SIZE)) {
      const judgements = await ingest.transactions.run((transaction) => judgeAgain(transaction, values));
      swept.retracted.push(...changed(judgements, 'removed'));
      swept.listed.push(...changed(judgements, 'added'));
      await giveWay(signal);
    }
    done += page.length;
    onProgress?.('Checking names', done);
  }

  for await (const page of pages((last?: ActiveThreat) => activeAfter(store, last?.id ?? 0, READ_AT_ONCE), signal))
    await settle(page, (threat, { hold, proviso }) => hold !== undefined || proviso !== threat.proviso);
  for await (const page of pages((last?: Held) => heldAfter(store, last?.value ?? '', READ_AT_ONCE), signal))
    await settle(
      page,
      (held, { hold }) => (hold?.reason ?? 'sensor limit') !== held.reason || (hold?.rank ?? 0) !== held.rank,
    );
  await store.write((session) => updateState(session, { sweptGuard: guardSignature(state) }));
  return swept;
}

/** Judges again the values that an allow affects, such as its subdomains, after the allow was made or has ended. */
export async function sweepBelow(
  { store, transactions }: Ingest,
  value: string,
  { signal, onProgress }: Oversight = {},
): Promise<Swept> {
  const swept: Swept = { retracted: [], listed: [] };
  const { lastSubjectId } = await readState(store);
  for (let after = 0; after < lastSubjectId; after += SCANNED_AT_ONCE) {
    for (const ids of batchesOf(await subjectIdsBelow(store, value, after, after + SCANNED_AT_ONCE), JOB_BATCH_SIZE)) {
      const judgements = await transactions.run(async (transaction) =>
        judge(transaction, await subjectsById(transaction.session, ids), 'time'),
      );
      swept.retracted.push(...changed(judgements, 'removed'));
      swept.listed.push(...changed(judgements, 'added'));
      onProgress?.(`Judging the names below ${value}`, swept.retracted.length + swept.listed.length);
      await giveWay(signal);
    }
    await giveWay(signal);
  }
  await store.write((session) => markSwept(session, value));
  return swept;
}

export function isPolicySwept(state: State): boolean {
  return (state.sweptPolicy || scoringOf(DEFAULT_POLICY)) === scoringOf(policyIn(state));
}

/** Scores everything again after the operator changed a scoring setting. */
export async function sweepPolicy(
  { store, transactions }: Ingest,
  { signal, onProgress }: Oversight = {},
): Promise<void> {
  const state = await readState(store);
  const signature = scoringOf(policyIn(state));
  if (isPolicySwept(state)) return;
  // An interrupted sweep leaves verdicts from two policies. This mark forces a new sweep, even if the old policy
  // returns.
  await store.write((session) => updateState(session, { sweptPolicy: 'mixed' }));
  let done = 0;
  for await (const ids of pages((last?: number) => subjectIdsAfter(store, last ?? 0, JOB_BATCH_SIZE), signal)) {
    await transactions.run(async (transaction) =>
      judge(transaction, await subjectsById(transaction.session, ids), 'time'),
    );
    done += ids.length;
    onProgress?.('Scoring again', done);
  }
  await store.write((session) => updateState(session, { sweptPolicy: signature }));
}

function scoringOf({ threshold, hintCeiling, trust }: Policy): string {
  return [threshold, hintCeiling, trust.operator, trust.member].join(' ');
}

/** Judges the subjects that a migration has left without verdicts. The next call finishes any interrupted work. */
export async function judgeUnjudged(
  { store, transactions }: Ingest,
  { signal, onProgress }: Oversight = {},
): Promise<void> {
  let done = 0;
  for await (const ids of pages(() => unjudgedSubjectIds(store, JOB_BATCH_SIZE), signal)) {
    await transactions.run(async (transaction) => {
      await judge(transaction, await subjectsById(transaction.session, ids), 'time');
      await unmarkSubjects(transaction.session, 'unjudgedSubjects', ids);
    });
    done += ids.length;
    onProgress?.('Judging stored evidence', done);
  }
}
