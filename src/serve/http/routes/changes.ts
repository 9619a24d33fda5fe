import { ChangesPage, ChangesQuery } from '../../../contract/changes.js';
import { readKinds } from '../../../contract/query.js';
import { readCursor } from '../cursor.js';
import { Refusal } from '../refusal.js';
import type { Route } from '../route.js';

export const changes: Route<typeof ChangesQuery> = {
  method: 'GET',
  path: '/v1/changes',
  access: 'follower',
  summary: 'What was added and removed since a cursor',
  description: 'Each threat is as it was at that change. A stale cursor is a 410: fetch the whole list again.',
  query: ChangesQuery,
  response: ChangesPage,

  async handle({ views, query }): Promise<string> {
    const page = await views.changes(readCursor(query.after, 'after'), { ...query, kinds: readKinds(query) });
    if (!page)
      throw new Refusal(410, 'This cursor is stale; fetch the whole list again, and go on from its X-Reefbell-Cursor');
    return JSON.stringify(page);
  },
};
