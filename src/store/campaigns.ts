import { randomInt } from 'node:crypto';
import { AUDIENCES, type Audience, type Audiences, isFor, perAudience } from '../core/audience.js';
import { Campaigns } from '../core/campaigns/campaigns.js';
import { distinct } from '../core/collections.js';
import { bumpVersion } from './state.js';
import type { Session } from './store.js';
import type { CampaignRow, DismissedCampaign } from './tables/campaigns.js';
import { cachedByVersion } from './version-cache.js';

export const readCampaigns: (session: Session) => Promise<Record<Audience, Campaigns>> = cachedByVersion(
  'campaignsVersion',
  async ({ query }) => {
    const rows = await query
      .selectFrom('campaigns')
      .select(['audience', 'id', 'pattern', 'type', 'size'])
      .orderBy('size', 'desc')
      .orderBy('pattern')
      .execute();
    return perAudience(
      (audience) => new Campaigns(rows.flatMap(({ audience: own, ...campaign }) => (own === audience ? campaign : []))),
    );
  },
);

export function findCampaign({ query }: Session, audience: Audience, id: string): Promise<CampaignRow | undefined> {
  return query
    .selectFrom('campaigns')
    .selectAll()
    .where((row) => row.and({ audience, id }))
    .executeTakeFirst();
}

/**
 * Each version is a random number. A counter could repeat after a rollback, and a cache would then serve the campaigns
 * that were rolled back.
 */
async function noteChange({ query }: Session): Promise<void> {
  await query
    .updateTable('state')
    .set({ campaignsVersion: randomInt(2 ** 47) })
    .execute();
}

export async function replaceCampaigns(session: Session, rows: readonly CampaignRow[]): Promise<void> {
  const { numDeletedRows } = await session.query.deleteFrom('campaigns').executeTakeFirstOrThrow();
  await session.insert('campaigns', rows);
  if (rows.length > 0 || numDeletedRows > 0) await noteChange(session);
}

export async function deleteCampaigns(session: Session, audience: Audience, ids: readonly string[]): Promise<void> {
  if (ids.length === 0) return;
  await session.query
    .deleteFrom('campaigns')
    .where('audience', '=', audience)
    .where('id', 'in', session.among(ids))
    .execute();
  await noteChange(session);
}

/**
 * Deletes the campaigns that some names fit. Call it for names that are innocent, or that an audience may no longer
 * know of.
 */
export async function dropCampaignsOf(
  session: Session,
  names: readonly { value: string; audiences: Audiences }[],
): Promise<void> {
  if (names.length === 0) return;
  const campaigns = await readCampaigns(session);
  for (const audience of AUDIENCES) {
    const fitted = names.flatMap(({ value, audiences }) =>
      isFor(audiences, audience) ? campaigns[audience].findAll(value) : [],
    );
    await deleteCampaigns(session, audience, distinct(fitted.map(({ id }) => id)));
    // The remaining names of a deleted campaign may still form a campaign, so ask for the campaigns to be learned
    // again.
    if (fitted.length > 0) await bumpVersion(session, 'relearnVersion');
  }
}

/** Returns the dismissed campaigns, the most recently dismissed first. */
export function dismissedCampaigns({ query }: Session): Promise<DismissedCampaign[]> {
  return query.selectFrom('dismissedCampaigns').selectAll().orderBy('dismissedAt', 'desc').orderBy('id').execute();
}

export function undismissCampaign({ query }: Session, id: string): Promise<DismissedCampaign | undefined> {
  return query.deleteFrom('dismissedCampaigns').where('id', '=', id).returningAll().executeTakeFirst();
}
