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
 * Background work that follows the change log of both audiences. A consumer's cursor is saved in the same transaction
 * as the consumer's own writes, so each change is handled once, across restarts, restores and changes of leader.
 */
export interface LogConsumer {
  /** The name under which the consumer's cursor is stored. */
  name: string;
  /** The consumer is given only threats of these kinds. */
  kinds: readonly KindName[];
  /**
   * Receives every active threat, in batches, when the consumer first starts or when the log no longer reaches back to
   * the consumer's cursor.
   */
  takeListed(session: Session, threats: readonly ActiveThreat[]): Promise<void>;
  takeChanges(session: Session, changes: readonly Change[]): Promise<void>;
}

/** Gives a consumer all the changes that it has not seen, in small transactions. */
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
