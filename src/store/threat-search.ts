import { sql } from 'kysely';
import type { Audience } from '../core/audience.js';
import type { KindName } from '../core/kinds/names.js';
import type { ThreatStatus, ThreatType } from '../core/threat.js';
import { frontPageOf } from '../core/url.js';
import { containing, fitting, ofKinds, valueContaining } from './like.js';
import type { Session } from './store.js';
import type { Threat } from './tables/threats.js';
import { rowsFor } from './threats.js';

export interface ThreatFilter {
  audience: Audience;
  kinds: readonly KindName[];
  text: string;
  type: ThreatType | undefined;
  status: ThreatStatus | undefined;
  since: number;
  blocked: boolean;
  hasContext: boolean;
  sourceId?: number;
  address?: string;
  /** Limits the search to these subjects. The caller sets it when it knows that only a few subjects can match. */
  subjectIds?: readonly number[];
}

export function threatBefore({ query }: Session, id: number): Promise<Threat | undefined> {
  return query.selectFrom('threats').selectAll().where('id', '<', id).orderBy('id', 'desc').limit(1).executeTakeFirst();
}

/** The newest matching threats with ids from `first` to `last`. */
export function matchingThreats(
  { query, among }: Session,
  { audience, kinds, text, type, status, since, blocked, hasContext, sourceId, address, subjectIds }: ThreatFilter,
  [first, last]: [number, number],
  limit: number,
): Promise<Threat[]> {
  let rows = query.selectFrom('threats').selectAll().where('id', '>=', first).where('id', '<=', last);
  rows = rows.where('audiences', 'in', rowsFor(audience)).where(ofKinds(kinds));
  if (since > 0) rows = rows.where('listedAt', '>=', since);
  if (text) rows = rows.where(valueContaining('value', text));
  if (type) rows = rows.where('type', '=', type);
  if (status) rows = rows.where('status', '=', status);
  if (blocked) rows = rows.where('blockedBy', '>', 0);
  if (hasContext) rows = rows.where(containing('basis', '"context"'));
  if (subjectIds) rows = rows.where('subjectId', 'in', among(subjectIds)).where('endedAt', 'is', null);
  // Adding 0 here, and appending an empty string below, make the query planner use the primary keys.
  if (sourceId !== undefined)
    rows = rows.where(
      sql<boolean>`exists (select 1 from evidence e where e."subjectId" = threats."subjectId" and e."sourceId" + 0 = ${sourceId})`,
    );
  if (address)
    rows = rows.where(
      sql<boolean>`(value = ${address} or ${fitting('value', [frontPageOf(address), ''])}
        or exists (select 1 from links l where l.domain = threats.value and l.address || '' = ${address}))`,
    );
  return rows.orderBy('id', 'desc').limit(limit).execute();
}

export type LearnedListing = Pick<Threat, 'id' | 'value' | 'type' | 'firstSeen' | 'basis' | 'status'>;

/**
 * Returns one audience's listings of domain names with ids from `first` to `last`, the newest first. Retracted listings
 * are left out.
 */
export function listingsToLearnFrom(
  { query }: Session,
  { audience, types, since }: { audience: Audience; types: readonly ThreatType[]; since: number },
  [first, last]: [number, number],
): Promise<LearnedListing[]> {
  return query
    .selectFrom('threats')
    .select(['id', 'value', 'type', 'firstSeen', 'basis', 'status'])
    .where('id', '>=', first)
    .where('id', '<=', last)
    .where('audiences', 'in', rowsFor(audience))
    .where(ofKinds(['domain']))
    .where('type', 'in', types)
    .where('status', '!=', 'retracted')
    .where('listedAt', '>=', since)
    .orderBy('id', 'desc')
    .execute();
}
