/** The paths at which the dashboard is served. */
export const PAGES = [
  '/',
  '/check',
  '/appeal',
  '/sign-in',
  '/sign-up',
  '/forgot',
  '/invite',
  '/developers',
  '/sensors',
  '/account',
  '/console',
  '/console/threats',
  '/console/threat',
  '/console/add',
  '/console/review',
  '/console/allowed',
  '/console/feeds',
  '/console/sensors',
  '/console/watch',
  '/console/accounts',
  '/console/log',
] as const;
export type PagePath = (typeof PAGES)[number];

/** Another site's page can't send this along with our cookie, since we grant it no such preflight. */
export const DASHBOARD_HEADER = 'x-reefbell-dashboard';
