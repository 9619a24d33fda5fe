/** An ordinary (live) API key may run these operations under /v1, but only on its own account's data. */
export const LIVE_KEY_ROUTES = {
  'profiles list': 'GET /profiles',
  'profiles add': 'POST /profiles',
  'profiles show': 'GET /profiles/:id',
  'profiles set': 'PATCH /profiles/:id',
  'profiles rotate': 'POST /profiles/:id/rotate',
  'profiles remove': 'DELETE /profiles/:id',
  'profiles allow': 'PUT /profiles/:id/allows/:domain',
  'profiles allow --remove': 'DELETE /profiles/:id/allows/:domain',
  'profiles block': 'PUT /profiles/:id/blocks/:domain',
  'profiles block --remove': 'DELETE /profiles/:id/blocks/:domain',
  'profiles explain': 'GET /profiles/:id/explanations/:domain',
  'profiles unlink': 'DELETE /profiles/:id/link',
  'profiles activity': 'GET /profiles/:id/activity',
  'profiles dismiss': 'DELETE /profiles/:id/requests/:domain',
  'profiles test': 'GET /profiles/:id/device-tests/:code',
  'sensors tie': 'PUT /sensors/:id/profile',
  'alerts list': 'GET /alerts/by-urgency',
  'alerts close': 'POST /alerts/:id/close',
  'alerts reopen': 'POST /alerts/:id/reopen',
  'alerts mail': 'POST /alerts/mail',
  'alerts summary': 'GET /alerts/summary',
  'webhooks list': 'GET /webhooks',
  'webhooks add': 'POST /webhooks',
  'webhooks show': 'GET /webhooks/:id',
  'webhooks set': 'PATCH /webhooks/:id',
  'webhooks test': 'POST /webhooks/:id/test',
  'webhooks rotate': 'POST /webhooks/:id/rotate',
  'webhooks remove': 'DELETE /webhooks/:id',
  'watch list': 'GET /watched',
  'watch add': 'PUT /watched/:domain',
  'watch remove': 'DELETE /watched/:domain',
  'watch matches': 'GET /watch/matches',
  'watch evidence': 'GET /watch/evidence/:name',
  'watch owned': 'GET /watch/own-names',
  'watch own': 'PUT /watch/own-names/:domain',
  'watch disown': 'DELETE /watch/own-names/:domain',
} as const;

/**
 * These operations act on an account's profiles, sensors, keys and so on. The account's members run them as far as
 * their roles allow, and an operator can run them on any account.
 */
const HOLDING_ROUTES = {
  ...LIVE_KEY_ROUTES,
  'sensors list': 'GET /sensors',
  'sensors add': 'POST /sensors',
  'sensors rotate': 'POST /sensors/:id/rotate',
  'sensors revoke': 'DELETE /sensors/:id',
  'keys list': 'GET /keys',
  'keys create': 'POST /keys',
  'keys rename': 'PATCH /keys/:id',
  'keys rotate': 'POST /keys/:id/rotate',
  'keys revoke': 'DELETE /keys/:id',
  'members list': 'GET /members',
  'members invite': 'POST /member-invitations',
  'members set': 'PATCH /members/:person',
  'members remove': 'DELETE /members/:person',
  'invitations list': 'GET /invitations',
  'invitations withdraw': 'DELETE /invitations/:id',
  'customers list': 'GET /customers',
  'customers add': 'POST /customers',
  'customers remove': 'DELETE /customers/:customer',
  'accounts settings': 'PATCH /settings',
  'accounts log': 'GET /audit-log',
  'accounts usage': 'GET /usage',
} as const;

/** Only a person can run these operations, so they have no command and no route under /v1/admin. */
const PERSON_ROUTES = {
  me: 'GET /me',
  'password change': 'PUT /me/password',
  'invitation accept': 'POST /me/memberships',
  'account leave': 'DELETE /me/memberships/:email',
  'account open': 'POST /me/account',
  'sign-in delete': 'POST /me/deletion',
  'second factor begin': 'POST /me/second-factor',
  'second factor confirm': 'POST /me/second-factor/confirmation',
  'second factor codes': 'POST /me/second-factor/recovery-codes',
  'second factor remove': 'POST /me/second-factor/removal',
  'account delete': 'POST /deletion',
  'billing checkout': 'POST /billing/checkout',
  'billing portal': 'POST /billing/portal',
  'billing refresh': 'POST /billing/refresh',
} as const;

/** These routes are served under /v1/account for a manage key, and under /app/own for the dashboard. */
export const ACCOUNT_ROUTES = { ...HOLDING_ROUTES, ...PERSON_ROUTES } as const;

/** These routes are served under /v1/admin for an admin key, and under /app/admin for the console. */
export const ADMIN_ROUTES = {
  overview: 'GET /overview',
  'checklist hide': 'POST /checklist/hide',
  threats: 'GET /threats',
  explain: 'GET /explanations/:subject',
  effects: 'GET /effects/:domain',
  import: 'POST /imports',
  'context approve': 'POST /context-approvals',
  'allows list': 'GET /allows',
  allow: 'PUT /allows/:domain',
  'allow --remove': 'DELETE /allows/:domain',
  'held list': 'GET /held',
  'held release': 'POST /releases',
  'held releases': 'GET /releases',
  'held unrelease': 'DELETE /releases/:domain',
  'review list': 'GET /review',
  'review confirm': 'POST /review/confirm',
  'review dismiss': 'POST /review/dismiss',
  'review restore': 'POST /review/restore',
  'appeals list': 'GET /appeals',
  'appeals decide': 'PUT /appeals/:id',
  'protection list': 'GET /protection',
  protect: 'PUT /protection/:list',
  'protect --remove': 'DELETE /protection/:list',

  'campaigns list': 'GET /campaigns',
  'campaigns learn': 'POST /campaigns',
  'campaigns show': 'GET /campaigns/:id',
  'campaigns confirm': 'POST /campaigns/:id/confirm',
  'campaigns dismissed': 'GET /dismissed-campaigns',
  'campaigns dismiss': 'PUT /dismissed-campaigns/:id',
  'campaigns restore': 'DELETE /dismissed-campaigns/:id',
  'policy show': 'GET /policy',
  'policy set': 'PATCH /policy',
  'policy reset': 'POST /policy/reset',
  'sources list': 'GET /sources',
  'sources set': 'PATCH /sources/:name',
  'sources remove': 'DELETE /sources/:name',
  'feeds catalogue': 'GET /catalogue',
  'feeds enable': 'POST /catalogue/:name',
  'feeds list': 'GET /feeds',
  'feeds add': 'POST /feeds',
  'feeds set': 'PATCH /feeds/:name',
  'feeds pull': 'POST /feeds/:name/pull',
  'feeds remove': 'DELETE /feeds/:name',
  'sensors set': 'PATCH /sensors/:id',
  'sensors approve': 'POST /sensors/:id/approve',
  'accounts list': 'GET /accounts',
  'accounts set': 'PATCH /accounts/:email',
  'accounts invite': 'POST /invitations',
  'members add': 'POST /members',
  log: 'GET /log',
  ...HOLDING_ROUTES,
} as const;

/** The method and path of every operation. A GET changes nothing. */
export const OPERATION_ROUTES = { ...ADMIN_ROUTES, ...ACCOUNT_ROUTES } as const;

export type AdminOperationName = keyof typeof ADMIN_ROUTES;
export type AccountOperationName = keyof typeof ACCOUNT_ROUTES;

/** An operation has the same name as its command, such as `profiles add`. */
export type OperationName = keyof typeof OPERATION_ROUTES;

/** These operations take a file as the request's body, so their other fields go in the query string. */
export const UPLOADS: readonly OperationName[] = ['import', 'protect'];

export type Method = 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';

export function routeOf(name: OperationName): { method: Method; path: string; hasJsonBody: boolean } {
  const [method, path] = OPERATION_ROUTES[name].split(' ') as [Method, string];
  return { method, path, hasJsonBody: method !== 'GET' && method !== 'DELETE' && !UPLOADS.includes(name) };
}

/** Turns an operation's input into an HTTP request. Fields that the path names, such as `:id`, go into the path. */
export function requestFor(
  name: OperationName,
  input: object,
): { method: Method; path: string; query?: object; body?: object } {
  const { method, path: pattern, hasJsonBody } = routeOf(name);
  const rest: Record<string, unknown> = { ...input };
  const path = pattern.replace(/:(\w+)/g, (_, field: string) => {
    const value = encodeURIComponent(String(rest[field]));
    delete rest[field];
    return value;
  });
  return { method, path, ...(hasJsonBody ? { body: rest } : { query: rest }) };
}
