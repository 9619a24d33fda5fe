import type { KindName } from '../core/kinds/names.js';
import { giveWay } from '../core/pages.js';
import { JOB_BATCH_SIZE } from '../ingest/transaction.js';
import { changesBetween } from '../store/changes.js';
import { cursorOfConsumer } from '../store/consumers.js';
import { readState } from '../store/state.js';
import type { Session, Store } from '../store/store.js';
import type { ConsumerCursor } from '../store/tables/consumers.js';
import type { Change } from '../store/tables/threats.js';
import type { ActiveThreat } from '../store/threats.js';
import { activeAfter } from '../store/threats.js';

/**
 * Background work that follows the change log of both audiences. Its cursor moves in the same transaction as its own
 * writes, so it takes each change once, across restarts, restores and changes of leader.
 */
export interface LogConsumer {
  /** Its cursor is stored under this name. */
  name: string;
  /** It is told only of threats of these kinds. */
  kinds: readonly KindName[];
  /** Takes threats that were listed before it started, or while it was further behind than the log is kept. */
  takeListed(session: Session, threats: readonly ActiveThreat[]): Promise<void>;
  takeChanges(session: Session, changes: readonly Change[]): Promise<void>;
}

/** Brings a consumer to the head of the log, a small transaction at a time. */
export async function consume(store: Store, consumer: LogConsumer, signal?: AbortSignal): Promise<void> {
  for (;;) {
    const cursor = await cursorOfConsumer(store, consumer.name);
    if (cursor?.shownUpTo === null && cursor.seq === (await readState(store)).head) return;
    await store.write(async (session) => session.upsert('consumers', [await step(session, consumer)]));
    await giveWay(signal);
  }
}

async function step(session: Session, consumer: LogConsumer): Promise<ConsumerCursor> {
  const { name, kinds } = consumer;
  const { head, floor } = await readState(session);
  const stored = await cursorOfConsumer(session, name);
  const { seq, shownUpTo } = stored && stored.seq >= floor ? stored : { seq: head, shownUpTo: 0 };
  if (shownUpTo !== null) {
    const threats = (await activeAfter(session, shownUpTo, JOB_BATCH_SIZE)).filter(({ id }) => id <= seq);
    await consumer.takeListed(
      session,
      threats.filter(({ kind }) => kinds.includes(kind)),
    );
    return { name, seq, shownUpTo: threats.at(-1)?.id ?? null };
  }
  const changes = await changesBetween(session, { kinds }, seq, head, JOB_BATCH_SIZE);
  await consumer.takeChanges(session, changes);
  return { name, seq: changes[JOB_BATCH_SIZE - 1]?.seq ?? head, shownUpTo: null };
}
