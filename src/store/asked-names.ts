// The unlisted names that a site's devices have asked for, which therefore wait for review. No device is recorded.
import { type RawBuilder, sql } from 'kysely';
import { groupBy } from '../core/collections.js';
import { USUAL_HISTORY } from '../core/resolving.js';
import type { Session } from './store.js';
import type { AskedName } from './tables/alerts.js';

/** A site could fill the review queue by asking for every held name. Past this limit, its oldest rows are deleted. */
export const MOST_ASKED_BY_A_SITE: number = 1000;
/** One site is enough to put a name in the queue. A few more are kept in case that site is removed. */
const MOST_SITES_FOR_A_NAME = 3;

/**
 * The rows that still count. A row ends when its sensor is revoked, or when the lookup leaves the site's history.
 * Every read applies these rules, so a removed profile, a shorter history and a restore all show at once.
 */
function currentRows(now: number): RawBuilder<unknown> {
  return sql`"askedNames" asked
    join sensors on sensors.id = asked."sensorId"
    left join profiles on profiles.id = sensors."profileId"
    where sensors.status = 'approved' and coalesce(profiles.history, 1) > 0
      and asked."lastAt" + coalesce(profiles.history, ${USUAL_HISTORY}) >= ${now}`;
}

/** Returns a subquery of the names that devices have asked for, to use on the right side of an SQL `in`. */
export function askedNames(now: number): RawBuilder<string> {
  return sql`(select asked.domain from ${currentRows(now)})`;
}

async function currentRowsOf(session: Session, domains: readonly string[], now: number): Promise<AskedName[]> {
  if (domains.length === 0) return [];
  const found = sql<AskedName>`select asked.* from ${currentRows(now)} and asked.domain in ${session.among(domains)}`;
  return (await found.execute(session.query)).rows;
}

export async function askedAmong(session: Session, domains: readonly string[], now: number): Promise<Set<string>> {
  return new Set((await currentRowsOf(session, domains, now)).map(({ domain }) => domain));
}

export async function addAskedNames(session: Session, given: readonly AskedName[], now: number): Promise<void> {
  const byName = groupBy(given, ({ domain }) => domain);
  const stored = groupBy(await currentRowsOf(session, [...byName.keys()], now), ({ domain }) => domain);
  const rows = [...byName].flatMap(([domain, fresh]) => {
    const times = new Map(stored.get(domain)?.map(({ sensorId, lastAt }) => [sensorId, lastAt]));
    const changed = new Map<string, AskedName>();
    for (const { sensorId, lastAt: stated } of fresh) {
      const [known, lastAt] = [times.get(sensorId), Math.min(stated, now)];
      if (known === undefined ? times.size >= MOST_SITES_FOR_A_NAME : known >= lastAt) continue;
      times.set(sensorId, lastAt);
      changed.set(sensorId, { domain, sensorId, lastAt });
    }
    return [...changed.values()];
  });
  await session.upsert('askedNames', rows);
  for (const sensorId of new Set(rows.map((row) => row.sensorId)))
    await sql`delete from "askedNames" where "sensorId" = ${sensorId} and domain not in (
      select domain from "askedNames" where "sensorId" = ${sensorId}
      order by "lastAt" desc limit ${MOST_ASKED_BY_A_SITE})`.execute(session.query);
}

/**
 * Records which sites asked for names that have just come off the list. The names' alerts show which sites asked for
 * them while they were listed.
 */
export async function addAskedFromAlerts(session: Session, domains: readonly string[], now: number): Promise<void> {
  if (domains.length === 0) return;
  const asked = await session.query
    .selectFrom('alerts')
    .select(['domain', 'sensorId', (row) => row.fn.max('lastSeen').as('lastAt')])
    .where('domain', 'in', session.among(domains))
    .groupBy(['domain', 'sensorId'])
    .orderBy('lastAt', 'desc')
    .execute();
  await addAskedNames(session, asked, now);
}

export async function dropEndedAskedNames({ query }: Session, now: number): Promise<void> {
  await sql`delete from "askedNames" where not exists (
    select 1 from ${currentRows(now)}
      and asked.domain = "askedNames".domain and asked."sensorId" = "askedNames"."sensorId")`.execute(query);
}
