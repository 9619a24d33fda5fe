import { sql } from 'kysely';
import type { Audience } from '../core/audience.js';
import { AUDIENCES } from '../core/audience.js';
import { batchesOf } from '../core/collections.js';
import type { Session } from './store.js';
import type { Bouncer } from './tables/bouncers.js';
import { rowsFor } from './threats.js';

export function findBouncer({ query }: Session, id: string): Promise<Bouncer | undefined> {
  return query.selectFrom('bouncers').selectAll().where('id', '=', id).executeTakeFirst();
}

/**
 * Returns a page of the addresses that were listed before a restore, at or after the time `listedAt`. Pass the last
 * value of a page to get the next page.
 */
export async function lostListingsAfter(
  { query }: Session,
  audience: Audience,
  listedAt: number,
  after: string,
  limit: number,
): Promise<string[]> {
  const rows = await query
    .selectFrom('lostListings')
    .select('value')
    .where('audience', '=', audience)
    .where('value', '>', after)
    .where('lostAt', '>=', listedAt)
    .orderBy('value')
    .limit(limit)
    .execute();
  return rows.map(({ value }) => value);
}

/**
 * CrowdSec bouncers keep their bans when the store is restored, but the backup lacks the addresses that were listed
 * after it was made. This reads the addresses that bouncers may have banned from the store that is being replaced. It
 * returns a function that writes them to the restored store.
 */
export async function carryBouncers({ query }: Session, now: number): Promise<(restored: Session) => Promise<void>> {
  const bouncers = await query.selectFrom('bouncers').selectAll().execute();
  const lost = await query.selectFrom('lostListings').selectAll().execute();
  for (const audience of bouncers.length > 0 ? AUDIENCES : []) {
    const rows = await query
      .selectFrom('threats')
      .select(['value', sql<number>`max(coalesce("endedAt", ${sql.lit(now)}))`.as('lostAt')])
      .where('kind', '=', 'address')
      .where('audiences', 'in', rowsFor(audience))
      .groupBy('value')
      .execute();
    for (const row of rows) lost.push({ audience, ...row });
  }
  return async (restored) => {
    await restored.upsert('bouncers', bouncers);
    for (const batch of batchesOf(lost, 5000)) await restored.upsert('lostListings', batch);
  };
}

export async function dropBouncersBefore({ query }: Session, time: number): Promise<void> {
  await query.deleteFrom('bouncers').where('polledAt', '<', time).execute();
  await query.deleteFrom('lostListings').where('lostAt', '<', time).execute();
}
