import { sql } from 'kysely';
import type { ThreatType } from '../core/threat.js';
import { askedNames } from './asked-names.js';
import { containing } from './like.js';
import type { Session } from './store.js';
import type { CampaignHint } from './tables/campaigns.js';

export type NamedHint = CampaignHint & { pattern: string; type: ThreatType };

export interface HintFilter {
  dismissed: boolean;
  text?: string;
  campaignId?: string;
  sourceId?: number;
  /** Leaves out names that are also in the review queue because someone reported them. */
  isUnreported?: boolean;
  /** Gives only the names that a device has asked for recently, as of this time. */
  askedAt?: number;
  after?: { since: number; value: string };
}

const IS_UNREPORTED = sql<boolean>`not exists (select 1 from unlisted where value = domain)`;

/** Selects the hints whose campaign still exists. The others no longer count. */
function hints({ query }: Session) {
  return query
    .selectFrom('campaignHints')
    .innerJoin('campaigns', (join) => join.onRef('campaigns.id', '=', 'campaignId').on('audience', '=', 'internal'));
}

/** Returns the campaign hints that haven't been dismissed, the newest first. */
export function waitingHints(
  session: Session,
  { dismissed, text, campaignId, sourceId, isUnreported, askedAt, after }: HintFilter,
  limit: number,
): Promise<NamedHint[]> {
  const { query } = session;
  let rows = hints(session)
    .selectAll('campaignHints')
    .select(['pattern', 'type'])
    .where('dismissed', '=', dismissed ? 1 : 0);
  if (text) rows = rows.where(containing('domain', text));
  if (campaignId) rows = rows.where('campaignId', '=', campaignId);
  if (sourceId !== undefined)
    rows = rows.where('domain', 'in', query.selectFrom('candidates').select('domain').where('sourceId', '=', sourceId));
  if (isUnreported) rows = rows.where(IS_UNREPORTED);
  if (askedAt !== undefined) rows = rows.where('domain', 'in', askedNames(askedAt));
  if (after) rows = rows.where((row) => row(row.refTuple('since', 'domain'), '<', row.tuple(after.since, after.value)));
  return rows.orderBy('since', 'desc').orderBy('domain', 'desc').limit(limit).execute();
}

export function hintsAmong(session: Session, domains: readonly string[]): Promise<NamedHint[]> {
  return hints(session)
    .selectAll('campaignHints')
    .select(['pattern', 'type'])
    .where('domain', 'in', session.among(domains))
    .execute();
}

/** How many names wait for each campaign, by the campaign's id. */
export async function countHints(session: Session): Promise<Map<string, number>> {
  const rows = await hints(session)
    .select(['campaignId', (row) => row.fn.countAll<number>().as('count')])
    .where('dismissed', '=', 0)
    .groupBy('campaignId')
    .execute();
  return new Map(rows.map(({ campaignId, count }) => [campaignId, count]));
}

/** Saves hints. If a name already has a hint, only its campaign changes, and its date and any dismissal are kept. */
export async function saveHints({ query }: Session, rows: readonly CampaignHint[]): Promise<void> {
  if (rows.length === 0) return;
  await query
    .insertInto('campaignHints')
    .values(rows)
    .onConflict((same) => same.column('domain').doUpdateSet((row) => ({ campaignId: row.ref('excluded.campaignId') })))
    .execute();
}

export function hintsAfter({ query }: Session, after: string, limit: number): Promise<CampaignHint[]> {
  return query
    .selectFrom('campaignHints')
    .selectAll()
    .where('domain', '>', after)
    .orderBy('domain')
    .limit(limit)
    .execute();
}

export async function deleteHints({ query, among }: Session, domains: readonly string[]): Promise<void> {
  if (domains.length > 0) await query.deleteFrom('campaignHints').where('domain', 'in', among(domains)).execute();
}

export async function hasHintsPast({ query }: Session, count: number): Promise<boolean> {
  const waiting = query.selectFrom('campaignHints').select('domain').where('dismissed', '=', 0);
  return (await waiting.limit(1).offset(count).executeTakeFirst()) !== undefined;
}

/** How many names that nobody has reported fit a campaign and were asked for by a device. */
export async function countAskedHints(session: Session, now: number): Promise<number> {
  const waiting = hints(session).where('dismissed', '=', 0).where('domain', 'in', askedNames(now)).where(IS_UNREPORTED);
  return (await waiting.select((row) => row.fn.countAll<number>().as('count')).executeTakeFirstOrThrow()).count;
}
