import { readKinds } from '../../../contract/query.js';
import { RecentPage, RecentQuery } from '../../../contract/recent.js';
import type { Route } from '../route.js';

export const recent: Route<typeof RecentQuery> = {
  method: 'GET',
  path: '/v1/threats/recent',
  access: 'anyone',
  summary: 'Active threats listed in the last 24 hours, newest first',
  query: RecentQuery,
  response: RecentPage,
  handle: ({ views, query }) => views.recent({ ...query, kinds: readKinds(query) }),
};
