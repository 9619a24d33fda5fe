import type { TObject } from '@sinclair/typebox';
import type { Account } from '../../../access/accounts.js';
import { audit } from '../../../access/audit.js';
import { accountOf } from '../../../access/sign-ins.js';
import { type OperationName, OWN_ROUTES, routeOf } from '../../../contract/admin/routes.js';
import { checkObject } from '../../../contract/check.js';
import { NoQuery } from '../../../contract/common.js';
import { ENDPOINTS, type EndpointName, type Who } from '../../../contract/dashboard/endpoints.js';
import { DASHBOARD_HEADER } from '../../../contract/dashboard/pages.js';
import { horizonOf } from '../../../core/horizon.js';
import { asAdmin, principalOf, VISITOR } from '../../../core/principal.js';
import { operationRoutes, performFor, runOperation } from '../admin.js';
import { readJson } from '../body.js';
import { Refusal } from '../refusal.js';
import type { Request } from '../request.js';
import type { ServiceRoute } from '../route.js';
import { type Answer, type Call, JSON_TYPE, type Route } from '../route.js';
import type { Services } from '../services.js';
import { accountHandlers } from './account.js';
import { authHandlers } from './auth.js';
import { blockedHandlers } from './blocked.js';
import { cookieOf } from './cookie.js';
import { credentialHandlers } from './credentials.js';
import { explaining } from './explaining.js';
import type { Handlers, RequestContext } from './handler.js';
import { publicHandlers } from './public.js';
import { throttle } from './throttle.js';
import { requireVerified } from './verified.js';

const LARGEST_FORM = 2 ** 19;

const HANDLERS: Handlers = {
  ...authHandlers,
  ...publicHandlers,
  ...blockedHandlers,
  ...accountHandlers,
  ...credentialHandlers,
  'GET /app/console/progress': async (_input, { background }) => background.progress(),
};

export const DASHBOARD_ROUTES: ServiceRoute[] = Object.entries(ENDPOINTS).map(([name, { input }]) => {
  const [method, path] = name.split(' ') as [Route['method'], string];
  return {
    method,
    path,
    access: 'open',
    summary: 'For the dashboard',
    query: method === 'POST' ? NoQuery : input,
    response: 'application/json',
    handle: (call, services) => answer(name as EndpointName, method, call, services),
  };
});

export const CONSOLE_ROUTES: ServiceRoute[] = [
  ...operationRoutes('/app/admin', 'open', (name, call, services) => answerOperation(name, call, services, 'operator')),
  ...operationRoutes(
    '/app/own',
    'open',
    (name, call, services) => answerOperation(name, call, services, 'account'),
    OWN_ROUTES,
  ),
];

async function answerOperation(name: OperationName, call: Call<object>, services: Services, who: Who): Promise<Answer> {
  const { request, response } = call;
  const isChange = routeOf(name).method !== 'GET';
  if (isChange) refuseOtherSites(request, services.publicUrl);
  const { token } = await cookieOf(request, response, services);
  const account = token ? await accountOf(services.ingest.store, token, services.clock()) : undefined;
  if (!account?.operator) await throttle({ ...services, request }, isChange ? 'changes' : 'browsing', account?.id);
  requireCaller(who, account);
  if (account && isChange) requireVerified({ ...services, account });
  const person = account ? principalOf(account) : VISITOR;
  const principal = who === 'operator' ? asAdmin(person) : person;
  const body = await runOperation(name, call, services, { principal, actor: account?.email ?? '' });
  return { type: JSON_TYPE, ownCaching: 'no-store', body };
}

/** Every endpoint passes these checks, in this order, before its handler sees anything. */
async function answer(
  name: EndpointName,
  method: Route['method'],
  call: Call<unknown>,
  services: Services,
): Promise<Answer> {
  const { request, response } = call;
  const { who, input: schema } = ENDPOINTS[name];
  const { ingest, clock, isPrivate, publicUrl, proxies } = services;
  proxies.warnIfUnnamed(request);
  if (method !== 'GET') refuseOtherSites(request, publicUrl);
  const cookie = await cookieOf(request, response, services);
  const account = cookie.token ? await accountOf(ingest.store, cookie.token, clock()) : undefined;
  const note: RequestContext['note'] = (action, subject, actor = account?.email ?? 'a visitor') =>
    audit(ingest.store, { at: clock(), actor, action, subject });
  const principal = account ? principalOf(account) : VISITOR;
  const perform = ((operation, input) =>
    performFor(services, response, {
      name: operation,
      input,
      principal,
      actor: account?.email ?? '',
    })) as RequestContext['perform'];
  const { live, sandbox: _sandbox, ...rest } = services;
  const views = live.viewsFor(principal, horizonOf(account));
  const context = {
    ...rest,
    views,
    request,
    cookie,
    account,
    principal,
    perform,
    note,
    linkKey: live.replica.state.cookieKey,
  };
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
