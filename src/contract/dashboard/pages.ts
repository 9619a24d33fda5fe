import { CONSOLE_PAGES } from './console-pages.js';

/** The paths at which the dashboard is served. */
export const PAGES = [
  '/',
  '/check',
  '/appeal',
  '/blocked',
  '/report',
  '/sign-in',
  '/sign-up',
  '/forgot',
  '/invite',
  '/verify',
  '/alerts',
  '/summary',
  '/webhooks',
  '/watches',
  '/match',
  '/profiles',
  '/profile',
  '/activity',
  '/developers',
  '/sensors',
  '/account',
  '/team',
  '/audit-log',
  '/security',
  '/customers',
  ...CONSOLE_PAGES,
] as const;
export type PagePath = (typeof PAGES)[number];

/** Another site's page can't send this along with our cookie, since we grant it no such preflight. */
export const DASHBOARD_HEADER = 'x-reefbell-dashboard';

/** Holds the id of the account that a browser tab is working in. */
export const ACCOUNT_HEADER = 'x-reefbell-account';
