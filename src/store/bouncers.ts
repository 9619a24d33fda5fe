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

/** A page of the lost listings that were still listed at some time. Pass the last value of a page to get the next. */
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
 * Bouncers keep their bans through a restore, and the restored store has never heard of the later ones. This reads
 * what the bouncers may hold from the store that is being replaced, and gives the work that hands it to the restored one.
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
