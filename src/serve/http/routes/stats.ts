import { readKinds } from '../../../contract/query.js';
import { Stats, StatsQuery } from '../../../contract/stats.js';
import type { Route } from '../route.js';

export const stats: Route<typeof StatsQuery> = {
  method: 'GET',
  path: '/v1/threats/stats',
  access: 'anyone',
  summary: 'Totals for a period that ends now',
  query: StatsQuery,
  response: Stats,
  handle: ({ views, query }) => views.stats(query.period, readKinds(query)),
};
