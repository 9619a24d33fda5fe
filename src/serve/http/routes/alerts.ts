import { AlertsPage, AlertsQuery } from '../../../contract/alerts.js';
import { alertReaderFor, alertsPage } from '../../../publish/alerts.js';
import { Refusal } from '../refusal.js';
import type { Route } from '../route.js';

export const alerts: Route<typeof AlertsQuery> = {
  method: 'GET',
  path: '/v1/alerts',
  access: 'key',
  summary: "The alerts of the account's sensors, oldest first",
  description: "An operator gets every account's. Repeats within a day add to the same alert.",
  query: AlertsQuery,
  response: AlertsPage,

  async handle({ views: { scope }, credential, query: { after = 'a0', limit } }): Promise<string> {
    if (!/^a\d{1,15}$/.test(after)) throw new Refusal(400, 'after must be the "next" of an earlier page');
    const reader = alertReaderFor(credential?.account?.id, Boolean(credential?.operator), scope.audience);
    return JSON.stringify(await alertsPage(scope.session, reader, Number(after.slice(1)), limit));
  },
};
