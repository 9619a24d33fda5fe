import { plural } from '../core/text.js';
import type { Session } from './store.js';
import type { Doubt } from './tables/alerts.js';

const SEVERAL = 3;
const MANY_CLIENTS = 10;
const MOST_SHOWN = 1000;

async function note({ query }: Session, doubt: Omit<Doubt, 'dismissed'>): Promise<void> {
  await query
    .insertInto('doubts')
    .values({ ...doubt, dismissed: 0 })
    .onConflict((same) => same.columns(['domain', 'kind']).doUpdateSet({ why: doubt.why }))
    .execute();
}

/**
 * Marks newly listed names as likely false positives if they were blocked for many clients at several sites. A real
 * infection seldom reaches so many at once.
 */
export async function doubtWidelyBlocked(
  session: Session,
  domains: readonly string[],
  since: number,
  now: number,
): Promise<void> {
  if (domains.length === 0) return;
  const { query, among } = session;
  const bySite = query
    .selectFrom('alerts')
    .select(['domain', (row) => row.fn.max('clientCount').as('clients')])
    .where('domain', 'in', among(domains))
    .where('outcome', '=', 'blocked')
    .where('createdAt', '>', since)
    .groupBy(['domain', 'sensorId']);
  const spread = await query
    .selectFrom(bySite.as('site'))
    .select((row) => [
      'domain',
      row.fn.countAll<number>().as('sites'),
      row.cast<number>(row.fn.sum('clients'), 'bigint').as('clients'),
    ])
    .groupBy('domain')
    .execute();
  for (const { domain, sites, clients } of spread) {
    const why = `newly listed, and blocked for ${plural(clients, 'client')} at ${plural(sites, 'site')}`;
    if (sites >= SEVERAL && clients >= MANY_CLIENTS) await note(session, { domain, kind: 'blocked', why, since: now });
  }
}

/**
 * Marks a name as a likely false positive while several profiles allow it. Call this whenever a profile's entry for the
 * name has changed.
 */
export async function doubtWidelyAllowed(session: Session, domain: string, now: number): Promise<void> {
  const { profiles } = await session.query
    .selectFrom('profileEntries')
    .select((row) => row.fn.countAll<number>().as('profiles'))
    .where('domain', '=', domain)
    .where('toSeq', 'is', null)
    .where('kind', '=', 'allow')
    .executeTakeFirstOrThrow();
  if (profiles >= SEVERAL)
    await note(session, { domain, kind: 'allowed', why: `${plural(profiles, 'profile')} allow ${domain}`, since: now });
  else
    await session.query
      .deleteFrom('doubts')
      .where((row) => row.and({ domain, kind: 'allowed' }))
      .execute();
}

export function newestDoubts({ query }: Session, dismissed: 0 | 1): Promise<Doubt[]> {
  return query
    .selectFrom('doubts')
    .selectAll()
    .where('dismissed', '=', dismissed)
    .orderBy('since', 'desc')
    .limit(MOST_SHOWN)
    .execute();
}

export async function dropDoubtsBefore({ query }: Session, time: number): Promise<void> {
  await query.deleteFrom('doubts').where('dismissed', 'in', [0, 1]).where('since', '<', time).execute();
}
