// The facts behind the checklist of first steps. See operations/checklist.ts.
import { readState, updateState } from './state.js';
import type { Session } from './store.js';

/** Whether a feed of threats has been downloaded. A protection list doesn't count. */
export async function hasPulledFeed({ query }: Session): Promise<boolean> {
  const pulled = query
    .selectFrom('feeds')
    .select('sourceId')
    .where('protects', 'is', null)
    .where('lastGoodAt', 'is not', null);
  return (await pulled.limit(1).executeTakeFirst()) !== undefined;
}

/** Whether an approved sensor has called the server, or some resolver has fetched a profile's list or zone. */
export async function hasConnectedSite({ query }: Session): Promise<boolean> {
  const heard = query
    .selectFrom('sensors')
    .select('id')
    .where((row) => row.and({ status: 'approved', isResolver: 0 }))
    .where('heardAt', 'is not', null);
  const fetched = query.selectFrom('profileFetches').select('profileId');
  return ((await heard.limit(1).executeTakeFirst()) ?? (await fetched.limit(1).executeTakeFirst())) !== undefined;
}

export function endChecklist(session: Session): Promise<void> {
  return updateState(session, { isChecklistOver: 1 });
}

/** Call this before a feed is removed, which would otherwise bring a completed checklist back. */
export async function endChecklistIfDone(session: Session): Promise<void> {
  if ((await readState(session)).hasBlocked && (await hasPulledFeed(session))) await endChecklist(session);
}
