import type { TObject } from '@sinclair/typebox';
import { type Account, audienceOf } from '../../../access/accounts.js';
import { audit } from '../../../access/audit.js';
import { accountOf } from '../../../access/sign-ins.js';
import { type OperationName, OWN_ROUTES, routeOf } from '../../../contract/admin/routes.js';
import { checkObject } from '../../../contract/check.js';
import { NoQuery } from '../../../contract/common.js';
import { ENDPOINTS, type EndpointName, type Who } from '../../../contract/dashboard/endpoints.js';
import { DASHBOARD_HEADER } from '../../../contract/dashboard/pages.js';
import { operationRoutes, runOperation } from '../admin.js';
import { readJson } from '../body.js';
import { Refusal } from '../refusal.js';
import type { Request } from '../request.js';
import { type Answer, type Call, JSON_TYPE, type Route } from '../route.js';
import { accountHandlers } from './account.js';
import { authHandlers } from './auth.js';
import { cookieOf } from './cookie.js';
import { explaining } from './explaining.js';
import type { Handlers, RequestContext } from './handler.js';
import { keyHandlers } from './keys.js';
import { publicHandlers } from './public.js';
import { sensorHandlers } from './sensors.js';
import { throttle } from './throttle.js';
import { requireVerified } from './verified.js';

const LARGEST_FORM = 2 ** 19;

const HANDLERS: Handlers = {
  ...authHandlers,
  ...publicHandlers,
  ...accountHandlers,
  ...keyHandlers,
  ...sensorHandlers,
  'GET /app/console/progress': async (_input, { background }) => background.progress(),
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

export const CONSOLE_ROUTES: Route[] = [
  ...operationRoutes('/app/admin', 'open', (name, call) => answerOperation(name, call, 'operator')),
  ...operationRoutes('/app/own', 'open', (name, call) => answerOperation(name, call, 'account'), OWN_ROUTES),
];

async function answerOperation(name: OperationName, call: Call<object>, who: Who): Promise<Answer> {
  const { request, response, services } = call;
  const isChange = routeOf(name).method !== 'GET';
  if (isChange) refuseOtherSites(request, services.publicUrl);
  const { token } = await cookieOf(request, response, services);
  const account = token ? await accountOf(services.ingest.store, token, services.clock()) : undefined;
  if (!account?.operator) await throttle({ ...services, request }, isChange ? 'changes' : 'browsing', account?.id);
  requireCaller(who, account);
  if (account && isChange) requireVerified({ ...services, account });
  const body = await runOperation(name, call, {
    actor: account?.email ?? '',
    accountId: account?.id,
    isOwn: who === 'account',
  });
  return { type: JSON_TYPE, ownCaching: 'no-store', body };
}

/** Every endpoint passes these checks, in this order, before its handler sees anything. */
async function answer(name: EndpointName, method: Route['method'], call: Call<unknown>): Promise<Answer> {
  const { request, response, services } = call;
  const { who, input: schema } = ENDPOINTS[name];
  const { ingest, clock, isPrivate, publicUrl, proxies } = services;
  proxies.warnIfUnnamed(request);
  if (method !== 'GET') refuseOtherSites(request, publicUrl);
  const cookie = await cookieOf(request, response, services);
  const account = cookie.token ? await accountOf(ingest.store, cookie.token, clock()) : undefined;
  const note: RequestContext['note'] = (action, subject, actor = account?.email ?? 'a visitor') =>
    audit(ingest.store, { at: clock(), actor, action, subject });
  const views = services.live.views[account ? audienceOf(account, isPrivate) : 'public'];
  const context = { ...services, views, request, cookie, account, note };
  if (!account?.operator) await throttle(context, method === 'GET' ? 'browsing' : 'changes', account?.id);
  requireCaller(who === 'public' && isPrivate ? 'account' : who, account);

  const input =
    method === 'POST' ? checkObject(schema as TObject, await readJson(request, LARGEST_FORM), 'The body') : call.query;
  const handler = HANDLERS[name] as (input: unknown, context: RequestContext<Account | undefined>) => Promise<unknown>;
  const output = await explaining(handler(input, context), services.log);
  return {
    type: JSON_TYPE,
    ownCaching: 'no-store',
    body: Buffer.isBuffer(output) ? output : JSON.stringify(output ?? {}),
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
