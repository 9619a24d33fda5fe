import { distinct } from '../core/collections.js';
import type { Session } from './store.js';
import type { ProfileRefusal } from './tables/profiles.js';

const MOST_FOR_A_PROFILE = 10;

function newestFirst({ query }: Session, profileId: string) {
  return query
    .selectFrom('profileRefusals')
    .where('profileId', '=', profileId)
    .orderBy('at', 'desc')
    .orderBy('address');
}

export function refusalsOf(session: Session, profileId: string): Promise<ProfileRefusal[]> {
  return newestFirst(session, profileId).selectAll().execute();
}

export async function saveRefusals(session: Session, refusals: readonly ProfileRefusal[]): Promise<void> {
  await session.upsert('profileRefusals', refusals);
  for (const profileId of distinct(refusals.map((refusal) => refusal.profileId)))
    await session.query
      .deleteFrom('profileRefusals')
      .where('profileId', '=', profileId)
      .where('address', 'not in', newestFirst(session, profileId).select('address').limit(MOST_FOR_A_PROFILE))
      .execute();
}
