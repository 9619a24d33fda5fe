import type { Span } from '../core/time.js';
import type { Session } from './store.js';
import type { Enrichment } from './tables/consumers.js';

/** Adds names to the queue of names to resolve. A name that is already in the queue is left as it is. */
export async function keepEnriched({ query }: Session, rows: readonly Enrichment[]): Promise<void> {
  if (rows.length === 0) return;
  await query
    .insertInto('enrichments')
    .values(rows)
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

/**
 * Returns the names that were last resolved before `since` or after `until`. Names that were never resolved come first,
 * and among those the newest listing comes first.
 */
export async function dueEnrichments({ query }: Session, [since, until]: Span, limit: number): Promise<Enrichment[]> {
  const queue = query.selectFrom('enrichments').selectAll().orderBy('resolvedAt').orderBy('threatId', 'desc');
  const old = await queue.where('resolvedAt', '<', since).limit(limit).execute();
  // A date far ahead is from a clock that was wrong.
  return [
    ...old,
    ...(await queue
      .where('resolvedAt', '>', until)
      .limit(limit - old.length)
      .execute()),
  ];
}

export async function deleteEnrichments({ query, among }: Session, domains: readonly string[]): Promise<void> {
  if (domains.length > 0) await query.deleteFrom('enrichments').where('domain', 'in', among(domains)).execute();
}
