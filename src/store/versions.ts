// Reads threats for TAXII, the MISP feed and exports, which share each threat in its latest version.
import { sql } from 'kysely';
import { type Audience, BIT_OF, BOTH } from '../core/audience.js';
import type { KindName } from '../core/kinds/names.js';
import { KIND_NAMES } from '../core/kinds/names.js';
import { THREAT_TYPES, type ThreatType } from '../core/threat.js';
import { COLUMNS, idStretches, NUMBERS, type Packed, rowsOf } from './index-rows.js';
import { ofKinds } from './like.js';
import { readPacked } from './packed.js';
import type { Session } from './store.js';
import type { Listing, Threat } from './tables/threats.js';
import { rowsFor } from './threats.js';

export type Version = Listing & Pick<Threat, 'audiences' | 'modifiedAt'>;

/**
 * Returns active and ended threats in the order of `dateAdded`. The audience's own rows and the shared rows are read in
 * one statement, so that no commit can fall between the two reads.
 */
export async function addedAfter(
  { query }: Session,
  kind: KindName,
  audience: Audience,
  after: number,
  limit: number,
): Promise<Threat[]> {
  const halves = rowsFor(audience).map(
    (audiences) => sql`select * from (select * from threats where kind = ${kind} and audiences = ${audiences} and id > 0
      and "dateAdded" > ${after} order by "dateAdded" limit ${limit}) as half`,
  );
  const both = sql<Threat>`${sql.join(halves, sql` union all `)} order by "dateAdded" limit ${limit}`;
  return (await both.execute(query)).rows;
}

/** An audience's active threats, oldest first. A page may be empty. */
export async function* activeVersions(
  session: Session,
  kinds: readonly KindName[],
  audience: Audience,
): AsyncGenerator<Version[]> {
  for await (const stretch of idStretches(session)) {
    const rows = sql`(select ${COLUMNS}, coalesce("modifiedAt", 0) as modified from threats
      where ${stretch} and status = 'active' and ${ofKinds(kinds)} and audiences in (${BIT_OF[audience]}, ${BOTH}) order by id)`;
    const columns = await readPacked<Packed & { modified: number }>(
      session,
      rows,
      [...NUMBERS, 'modified'],
      ['value', 'basis'],
    );
    yield rowsOf(columns).map(({ id, audiences, value, type, score, listedAt, firstSeen, blockedBy, basis }, at) => ({
      id,
      audiences,
      value,
      type: THREAT_TYPES[type] as ThreatType,
      confidence: score / 100,
      listedAt,
      firstSeen,
      blockedBy,
      basis,
      status: 'active',
      modifiedAt: columns.modified[at] || null,
    }));
  }
}

/** Returns up to `limit` active threats whose latest version is older than `time`. */
export async function unchangedSince({ query }: Session, time: number, limit: number): Promise<Threat[]> {
  const found = sql<Threat>`select * from threats where kind in (${sql.join(KIND_NAMES)}) and audiences in (${BIT_OF.public}, ${BIT_OF.internal}, ${BOTH})
    and id > 0 and "dateAdded" < ${time * 1000} and status = 'active' limit ${limit}`;
  return (await found.execute(query)).rows;
}
