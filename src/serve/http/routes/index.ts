import { KEYED_OPERATION_ROUTES } from '../admin.js';
import { FILE_ROUTES } from '../dashboard/files.js';
import { CONSOLE_ROUTES, DASHBOARD_ROUTES } from '../dashboard/routes.js';
import type { ServiceRoute } from '../route.js';
import { address } from './address.js';
import { alerts } from './alerts.js';
import { changes } from './changes.js';
import { agentAlerts, agentAllowlists, agentHeartbeat, agentLogin } from './crowdsec-agents.js';
import { bouncerDecisions, bouncerMetrics, bouncerStream } from './crowdsec-bouncers.js';
import { docsRoutes } from './docs.js';
import { domain, related } from './domain.js';
import { exportThreats } from './export.js';
import { feed } from './feed.js';
import { healthz, readyz } from './health.js';
import { blocklist, lists } from './lists.js';
import { lookup } from './lookup.js';
import { metrics } from './metrics.js';
import { MISP_ROUTES } from './misp.js';
import { recent } from './recent.js';
import { reports } from './reports.js';
import { appleProfile, DOH_ROUTES, linkAddress } from './resolver.js';
import { search } from './search.js';
import { sensorCampaigns, sensorExemptions, sensorHealth, sensorList, sensorNews, sensorOrders } from './sensor.js';
import { sources } from './sources.js';
import { stats } from './stats.js';
import { stripeWebhook } from './stripe.js';
import { TAXII_REFUSALS, TAXII_ROUTES } from './taxii.js';
import { url } from './url.js';
import { firefox, VALUE_LIST_ROUTES } from './value-lists.js';

const API: ServiceRoute[] = [
  recent,
  stats,
  feed,
  address,
  domain,
  related,
  url,
  lookup,
  search,
  blocklist,
  lists,
  ...VALUE_LIST_ROUTES,
  firefox,
  changes,
  exportThreats,
  alerts,
  sources,
  reports,
  sensorHealth,
  sensorOrders,
  sensorList,
  sensorNews,
  sensorCampaigns,
  sensorExemptions,
  ...DOH_ROUTES,
  linkAddress,
  appleProfile,
  healthz,
  readyz,
  ...TAXII_ROUTES,
  ...MISP_ROUTES,
  bouncerStream,
  bouncerDecisions,
  bouncerMetrics,
  agentLogin,
  agentAlerts,
  agentHeartbeat,
  agentAllowlists,
  ...KEYED_OPERATION_ROUTES,
];

export const ROUTES: readonly ServiceRoute[] = [
  ...API,
  ...docsRoutes(API),
  ...FILE_ROUTES,
  ...DASHBOARD_ROUTES,
  ...CONSOLE_ROUTES,
  ...TAXII_REFUSALS,
  stripeWebhook,
  metrics,
];
