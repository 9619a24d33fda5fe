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

/**
 * This header guards against cross-site request forgery. A page on another site would need a CORS preflight to send the
 * header with our cookie, and the server doesn't grant one.
 */
export const DASHBOARD_HEADER = 'x-reefbell-dashboard';

/** Holds the id of the account that a browser tab is working in. */
export const ACCOUNT_HEADER = 'x-reefbell-account';
