import { type RawBuilder, sql } from 'kysely';
import { readPacked } from './packed.js';
import type { Session } from './store.js';
import type { EvidenceRow } from './tables/threats.js';

const PAGE = 2500;
const NUMBERS = [
  'sourceId',
  'internal',
  'confidence',
  'overLimit',
  'kept',
  'firstSeen',
  'lastSeen',
  'expiresAt',
] as const;
const TEXTS = ['subject', 'type', 'details'] as const;

/** The part of a piece of evidence that nodes keep in memory. Its details are JSON, or empty. */
export type IndexedEvidence = Pick<EvidenceRow, (typeof NUMBERS)[number] | 'subject' | 'type'> & { details: string };

/** All the evidence of some subjects. */
export async function indexedEvidenceOf(session: Session, ids: readonly number[]): Promise<IndexedEvidence[]> {
  const rows = sql`(select ${sql.join(NUMBERS.map(sql.ref))}, subject, type, coalesce(details, '') as details
    from evidence where "subjectId" in ${session.among(ids)})`;
  const columns = await readPacked<IndexedEvidence>(session, rows, NUMBERS, TEXTS);
  const fields = [...NUMBERS, ...TEXTS];
  return columns.subject.map((_, at) => {
    const row: Record<string, unknown> = {};
    for (const field of fields) row[field] = columns[field][at];
    return row as IndexedEvidence;
  });
}

/** Yields all the evidence that nodes keep in memory, which is that of the kinds with `hasIndexedEvidence`. */
export async function* allIndexedEvidence(session: Session): AsyncGenerator<IndexedEvidence[]> {
  for (let last: number | undefined = 0; last !== undefined; ) {
    const page: RawBuilder<unknown> = sql`(select id from "indexedSubjects" where id > ${last} order by id limit ${PAGE})`;
    const { id }: { id: number[] } = await readPacked<{ id: number }>(session, page, ['id'], []);
    if (id.length > 0) yield await indexedEvidenceOf(session, id);
    last = id[PAGE - 1];
  }
}
