import { sql } from 'kysely';
import { type Audience, type Audiences, BIT_OF, BOTH, isFor } from '../core/audience.js';
import { coversOf, kindOf } from '../core/kinds/index.js';
import { EVENT_SPAN } from '../core/shared-ids.js';
import { knownRanges } from './known-ranges.js';
import { prepared } from './prepared.js';
import type { Session } from './store.js';
import { onlyNamed, subjectIdsOf } from './subjects.js';
import type { Threat } from './tables/threats.js';

/** The values of `audiences` in the rows that an audience sees. */
export function rowsFor(audience: Audience): Audiences[] {
  return [BIT_OF[audience], BOTH];
}

/** Returns the subjects' active threats, for both audiences. */
export async function activeOfSubjects({ query, among }: Session, ids: readonly number[]): Promise<Threat[]> {
  if (ids.length === 0) return [];
  return query
    .selectFrom('threats')
    .selectAll()
    .where('subjectId', 'in', among(ids))
    .where('endedAt', 'is', null)
    .execute();
}

export async function activeThreats(session: Session, values: readonly string[]): Promise<Threat[]> {
  const threats = await activeOfSubjects(session, await subjectIdsOf(session, values));
  return onlyNamed(threats, values, ({ value }) => value);
}

const withId = prepared<[id: number], Threat>((query, id) =>
  query.selectFrom('threats').selectAll().where('id', '=', id),
);

export async function threatFor(session: Session, id: number, audience: Audience): Promise<Threat | undefined> {
  return (await withId(session, id)).find((row) => isFor(row.audiences, audience));
}

export async function threatsById({ query, among }: Session, ids: readonly number[]): Promise<Threat[]> {
  if (ids.length === 0) return [];
  return query.selectFrom('threats').selectAll().where('id', 'in', among(ids)).execute();
}

/** `split` has the ids of the threats whose shared row is being replaced with a row for each audience. */
export async function saveThreats(
  session: Session,
  threats: readonly Threat[],
  split: readonly number[],
): Promise<void> {
  const { query, among } = session;
  if (split.length > 0)
    await query.deleteFrom('threats').where('id', 'in', among(split)).where('audiences', '=', BOTH).execute();
  await session.upsert('threats', threats);
}

/** Returns the active threats that apply to a value: its own first, and then those of its parents or wider ranges. */
export async function threatsOver(session: Session, value: string, audience: Audience): Promise<Threat[]> {
  const covers = coversOf(value);
  const threats = (await activeThreats(session, covers)).filter((row) => isFor(row.audiences, audience));
  const ranges = await knownRanges(session);
  return threats
    .filter((threat) => kindOf(value).isListedBy(value, threat, ranges))
    .sort((a, b) => covers.indexOf(a.value) - covers.indexOf(b.value));
}

export type ActiveThreat = Pick<Threat, 'id' | 'kind' | 'value' | 'proviso'>;

export function activeAfter({ query }: Session, id: number, limit: number): Promise<ActiveThreat[]> {
  const active = query
    .selectFrom('threats')
    .select(['id', 'kind', 'value', 'proviso'])
    .distinct()
    .where('status', '=', 'active');
  return active.where('id', '>', id).orderBy('id').limit(limit).execute();
}

const endedSince = prepared<[value: string, own: Audiences, since: number, limit: number], Threat>(
  (query, value, own, since, limit) =>
    query
      .selectFrom('threats')
      .selectAll()
      .where('value', '=', value)
      .where('endedAt', '>=', since)
      .where((row) => row('audiences', '=', own).or('audiences', '=', BOTH))
      .orderBy('endedAt', 'desc')
      .orderBy('id', 'desc')
      .limit(limit),
);

/** A name's listings that ended since a time, the latest first. */
export function endedThreats(
  session: Session,
  value: string,
  audience: Audience,
  since: number,
  limit: number,
): Promise<Threat[]> {
  return endedSince(session, value, BIT_OF[audience], since, limit);
}

/**
 * Returns threats that ended before `time`, and so can be deleted. It leaves out a threat if the same value was listed
 * again in the same MISP event, because that later listing still uses the threat's UUID.
 */
export function endedBefore({ query }: Session, time: number, limit: number): Promise<Threat[]> {
  // Adding 0 stops the database from searching by id, so that it uses the indexes on subject and name.
  const later = sql`select 1 from threats later where later.id + 0 > threats.id and later.id / ${sql.lit(EVENT_SPAN)} = threats.id / ${sql.lit(EVENT_SPAN)}`;
  return query
    .selectFrom('threats')
    .selectAll()
    .where('endedAt', '<', time)
    .where(sql<boolean>`not exists (${later} and later."subjectId" = threats."subjectId" and later."endedAt" is null)`)
    .where(sql<boolean>`not exists (${later} and later.value = threats.value and later."endedAt" >= ${time})`)
    .limit(limit)
    .execute();
}

/** Deletes threats, and each source's counts of their blocked lookups. */
export async function deleteThreats({ query, among }: Session, threats: readonly Threat[]): Promise<void> {
  const idsWhere = (fits: (threat: Threat) => boolean) => among(threats.filter(fits).map(({ id }) => id));
  for (const audience of ['public', 'internal'] as const) {
    const ids = idsWhere((threat) => isFor(threat.audiences, audience));
    await query.deleteFrom('threatBlocks').where('threatId', 'in', ids).where('audience', '=', audience).execute();
    await query.deleteFrom('threats').where('id', 'in', ids).where('audiences', 'in', rowsFor(audience)).execute();
  }
}

/** Returns the ended threats of these values. */
export function endedAmong({ query, among }: Session, values: readonly string[]): Promise<Threat[]> {
  // Adding 0 makes the query planner use the index by value.
  return query
    .selectFrom('threats')
    .selectAll()
    .where('value', 'in', among(values))
    .where(sql<boolean>`"endedAt" + 0 > 0`)
    .execute();
}
