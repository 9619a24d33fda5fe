import { FILE_ROUTES } from '../dashboard/files.js';
import { DASHBOARD_ROUTES } from '../dashboard/routes.js';
import type { Route } from '../route.js';
import { address } from './address.js';
import { changes } from './changes.js';
import { docsRoutes } from './docs.js';
import { domain } from './domain.js';
import { feed } from './feed.js';
import { healthz, readyz } from './health.js';
import { blocklist, lists } from './lists.js';
import { lookup } from '../../../http/routes/lookup.js';
import { metrics } from './metrics.js';
import { recent } from './recent.js';
import { reports } from './reports.js';
import { sensorHealth, sensorList, sensorOrders } from './sensor.js';
import { sources } from './sources.js';
import { stats } from './stats.js';
import { stripeWebhook } from './stripe.js';

const API: Route[] = [
  recent,
  stats,
  feed,
  address,
  domain,
  lookup,
  blocklist,
  lists,
  changes,
  sources,
  reports,
  sensorHealth,
  sensorOrders,
  sensorList,
  healthz,
  readyz,
];

export const ROUTES: readonly Route[] = [
  ...API,
  ...docsRoutes(API),
  ...FILE_ROUTES,
  ...DASHBOARD_ROUTES,
  stripeWebhook,
  metrics,
];
