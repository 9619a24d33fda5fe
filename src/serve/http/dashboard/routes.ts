import type { TObject } from '@sinclair/typebox';
import type { Account } from '../../../access/accounts.js';
import { audit } from '../../../access/audit.js';
import { accountOf } from '../../../access/sign-ins.js';
import { checkObject } from '../../../contract/check.js';
import { NoQuery } from '../../../contract/common.js';
import { ENDPOINTS, type EndpointName, type Who } from '../../../contract/dashboard/endpoints.js';
import { DASHBOARD_HEADER } from '../../../contract/dashboard/pages.js';
import { readJson } from '../body.js';
import { Refusal } from '../refusal.js';
import type { Request } from '../request.js';
import { type Answer, type Call, JSON_TYPE, type Route } from '../route.js';
import { accountHandlers } from '../../../http/dashboard/account.js';
import { consoleAccountHandlers } from '../../../http/dashboard/console-accounts.js';
import { consoleSourceHandlers } from '../../../http/dashboard/console-sources.js';
import { consoleThreatHandlers } from '../../../http/dashboard/console-threats.js';
import { cookieOf } from './cookie.js';
import { doorHandlers } from '../../../http/dashboard/door.js';
import { explaining } from './explaining.js';
import type { Handlers, Visit } from './handler.js';
import { keyHandlers } from '../../../http/dashboard/keys.js';
import { sensorHandlers } from '../../../http/dashboard/sensors.js';
import { throttle } from './throttle.js';
import { visitorHandlers } from '../../../http/dashboard/visitor.js';

const LARGEST_FORM = 2 ** 19;

const HANDLERS: Handlers = {
  ...doorHandlers,
  ...visitorHandlers,
  ...accountHandlers,
  ...keyHandlers,
  ...sensorHandlers,
  ...consoleThreatHandlers,
  ...consoleSourceHandlers,
  ...consoleAccountHandlers,
};

export const DASHBOARD_ROUTES: Route[] = Object.entries(ENDPOINTS).map(([name, { input }]) => {
  const [method, path] = name.split(' ') as [Route['method'], string];
  return {
    method,
    path,
    access: 'open',
    summary: 'For the dashboard',
    query: method === 'POST' ? NoQuery : input,
    response: 'application/json',
    handle: (call) => answer(name as EndpointName, method, call),
  };
});

/** Every endpoint passes these checks, in this order, before its handler sees anything. */
async function answer(name: EndpointName, method: Route['method'], call: Call<unknown>): Promise<Answer> {
  const { request, response, services } = call;
  const { who, input: schema } = ENDPOINTS[name];
  const { ledger, clock, isPrivate, publicUrl, proxies } = services;
  proxies.warnIfUnnamed(request);
  if (method !== 'GET') refuseOtherSites(request, publicUrl);
  const cookie = await cookieOf(request, response, services);
  const account = cookie.token ? await accountOf(ledger.store, cookie.token, clock()) : undefined;
  const note: Visit['note'] = (action, subject, actor = account?.email ?? 'a visitor') =>
    audit(ledger.store, { at: clock(), actor, action, subject });
  const visit = { ...services, request, cookie, account, note };
  if (!account?.operator) await throttle(visit, method === 'GET' ? 'browsing' : 'changes', account?.id);
  requireCaller(who === 'visitor' && isPrivate ? 'account' : who, account);

  const input =
    method === 'POST' ? checkObject(schema as TObject, await readJson(request, LARGEST_FORM), 'The body') : call.query;
  const handler = HANDLERS[name] as (input: unknown, visit: Visit<Account | undefined>) => Promise<unknown>;
  const output = await explaining(handler(input, visit), services.log);
  return {
    type: JSON_TYPE,
    ownCaching: 'no-store',
    body: typeof output === 'string' ? output : JSON.stringify(output ?? {}),
  };
}

function requireCaller(who: Who, account: Account | undefined): void {
  if ((who === 'account' || who === 'operator') && !account) throw new Refusal(401, 'Sign in first');
  if (who === 'operator' && !account?.operator) throw new Refusal(403, 'Only an operator may do this');
}

/** Against cross-site request forgery, beside the cookie's SameSite. */
function refuseOtherSites({ headers }: Request, publicUrl: string | undefined): void {
  const origin = headers.origin === undefined ? undefined : (URL.parse(headers.origin)?.host ?? 'null');
  const isOwn = headers['sec-fetch-site']
    ? headers['sec-fetch-site'] === 'same-origin'
    : [undefined, headers.host, URL.parse(publicUrl ?? '')?.host].includes(origin);
  if (!isOwn || !headers[DASHBOARD_HEADER])
    throw new Refusal(403, 'Only the dashboard may send this; behind a proxy, the operator must set --public-url');
}
