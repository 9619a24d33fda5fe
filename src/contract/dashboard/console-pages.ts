export const CONSOLE_PAGES = [
  '/console',
  '/console/threats',
  '/console/threat',
  '/console/add',
  '/console/review',
  '/console/allowed',
  '/console/protection',
  '/console/sources',
  '/console/feeds',
  '/console/sensors',
  '/console/watch',
  '/console/policy',
  '/console/accounts',
  '/console/profiles',
  '/console/keys',
  '/console/log',
] as const;
export type ConsolePath = (typeof CONSOLE_PAGES)[number];
