import { sql } from 'kysely';
import { lineageOf } from '../core/domain.js';
import type { ThreatType } from '../core/threat.js';
import { endingIn } from './like.js';
import type { Session } from './store.js';
import type { Threat } from './tables.js';

export async function activeThreats({ query, among }: Session, domains: readonly string[]): Promise<Threat[]> {
  if (domains.length === 0) return [];
  return query
    .selectFrom('threats')
    .selectAll()
    .where('domain', 'in', among(domains))
    .where('removedSeq', 'is', null)
    .execute();
}

export async function activeDomainsAfter({ query }: Session, after: string, limit: number): Promise<string[]> {
  const rows = await query
    .selectFrom('threats')
    .select('domain')
    .where('domain', '>', after)
    .where('removedSeq', 'is', null)
    .orderBy('domain')
    .limit(limit)
    .execute();
  return rows.map((row) => row.domain);
}

/** The listed and the unlisted names below a domain. */
export async function judgedBelow({ query }: Session, domain: string): Promise<string[]> {
  const below = endingIn('domain', `.${domain}`);
  const rows = await query
    .selectFrom('threats')
    .select('domain')
    .where('removedSeq', 'is', null)
    .where(below)
    .union(query.selectFrom('unlisted').select('domain').where(below))
    .execute();
  return rows.map((row) => row.domain);
}

export interface ActiveWindow {
  /** Listed at or after `from`, and before `to`. */
  from: number;
  to: number;
  type: ThreatType | undefined;
}

function activeIn({ query }: Session, { from, to, type }: ActiveWindow) {
  const active = query
    .selectFrom('threats')
    .where('removedSeq', 'is', null)
    .where('listedAt', '>=', from)
    .where('listedAt', '<', to);
  return type ? active.where('type', '=', type) : active;
}

export async function countActive(session: Session, window: ActiveWindow): Promise<number> {
  const { count } = await activeIn(session, window)
    .select((row) => row.fn.countAll<number>().as('count'))
    .executeTakeFirstOrThrow();
  return count;
}

export function newestActive(session: Session, window: ActiveWindow, offset: number, limit: number): Promise<Threat[]> {
  // The offset is walked in the index alone; only the page itself is read from the table.
  const page = activeIn(session, window).select('id').orderBy('listedAt', 'desc').orderBy('id', 'desc');
  return session.query
    .selectFrom('threats')
    .selectAll()
    .where('id', 'in', page.limit(limit).offset(offset))
    .orderBy('listedAt', 'desc')
    .orderBy('id', 'desc')
    .execute();
}

/** The threats with ids in a range that were listed when the log stood at `seq`, in the order of their listing. */
export function listedAsOf(
  { query }: Session,
  seq: number,
  firstId: number,
  lastId: number,
): Promise<Pick<Threat, 'domain' | 'type' | 'confidence'>[]> {
  return query
    .selectFrom('threats')
    .select([
      'domain',
      'type',
      sql<number>`case when "rescoredSeq" > ${seq} then "priorConfidence" else confidence end`.as('confidence'),
    ])
    .where('id', '>=', firstId)
    .where('id', '<=', Math.min(lastId, seq))
    .where((row) => row.or([row('removedSeq', 'is', null), row('removedSeq', '>', seq)]))
    .orderBy('id')
    .execute();
}

/** The stretches of `size` ids in which a confidence has moved since a place in the log. */
export async function stretchesRescored({ query }: Session, since: number, size: number): Promise<number[]> {
  const stretch = sql<number>`id / ${sql.lit(size)}`.as('stretch');
  const rows = await query.selectFrom('threats').select(stretch).distinct().where('rescoredSeq', '>', since).execute();
  return rows.map((row) => row.stretch);
}

export async function firstThreatIdFrom({ query }: Session, id: number): Promise<number | undefined> {
  const next = query.selectFrom('threats').select('id').where('id', '>=', id).orderBy('id').limit(1);
  return (await next.executeTakeFirst())?.id;
}

/** The nearest active threat at or above a name. */
export async function nearestThreat(session: Session, domain: string): Promise<Threat | undefined> {
  const threats = await activeThreats(session, lineageOf(domain));
  return threats.sort((a, b) => b.domain.length - a.domain.length)[0];
}

export function unresolvedBetween(
  { query }: Session,
  above: number,
  upTo: number,
  since: number,
  limit: number,
): Promise<Threat[]> {
  return query
    .selectFrom('threats')
    .selectAll()
    .where('id', '>', above)
    .where('id', '<=', upTo)
    .where('status', '=', 'active')
    .where('resolvedAt', '<', since)
    .orderBy('id', 'desc')
    .limit(limit)
    .execute();
}

export async function markResolved({ query, among }: Session, ids: readonly number[], now: number): Promise<void> {
  await query.updateTable('threats').set({ resolvedAt: now }).where('id', 'in', among(ids)).execute();
}
