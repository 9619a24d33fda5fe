import { groupBy } from '../core/collections.js';
import type { Evidence } from '../core/evidence.js';
import { readState } from './state.js';
import type { Session } from './store.js';
import type { Lapsed } from './tables/state.js';

/**
 * Keeps a copy of each expired row whose end is later than `state.certainUntil`, so that the row can be brought back if
 * the clock turns out to be wrong. See jobs/certain-time.ts.
 */
export async function setAsideIfUncertain<Row extends { expiresAt: number }>(
  session: Session,
  kind: Lapsed['kind'],
  rows: readonly Row[],
  keyOf: (row: Row) => string,
): Promise<void> {
  const { certainUntil } = await readState(session);
  await session.upsert(
    'lapsed',
    rows
      .filter(({ expiresAt }) => expiresAt > certainUntil)
      .map((row) => ({ kind, key: keyOf(row), expiresAt: row.expiresAt, content: JSON.stringify(row) })),
  );
}

export async function setAsideEvidence(session: Session, ended: readonly Evidence[]): Promise<void> {
  if (ended.length > 0)
    await setAsideIfUncertain(
      session,
      'evidence',
      ended,
      (item) => `${item.sourceId} ${item.internal} ${item.subject}`,
    );
}

export function lapsedEndingAfter({ query }: Session, time: number, limit: number): Promise<Lapsed[]> {
  return query.selectFrom('lapsed').selectAll().where('expiresAt', '>', time).limit(limit).execute();
}

export function lapsedEndedBy({ query }: Session, time: number, limit: number): Promise<Lapsed[]> {
  return query.selectFrom('lapsed').selectAll().where('expiresAt', '<=', time).limit(limit).execute();
}

export async function deleteLapsed({ query, among }: Session, rows: readonly Lapsed[]): Promise<void> {
  for (const [kind, own] of groupBy(rows, (row) => row.kind))
    await query
      .deleteFrom('lapsed')
      .where('kind', '=', kind)
      .where('key', 'in', among(own.map(({ key }) => key)))
      .execute();
}
