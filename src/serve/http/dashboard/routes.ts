import type { TObject } from '@sinclair/typebox';
import { audit } from '../../../access/audit.js';
import { principalFor, roleIn } from '../../../access/grants.js';
import type { Caller } from '../../../access/sign-ins.js';
import { callerWith, signInAgain } from '../../../access/sign-ins.js';
import { PERMISSIONS } from '../../../contract/admin/permissions.js';
import { ACCOUNT_ROUTES, ADMIN_ROUTES, type OperationName, routeOf } from '../../../contract/admin/routes.js';
import { checkObject } from '../../../contract/check.js';
import { NoQuery } from '../../../contract/common.js';
import { ENDPOINTS, type EndpointName, type Who } from '../../../contract/dashboard/endpoints.js';
import { ACCOUNT_HEADER, DASHBOARD_HEADER } from '../../../contract/dashboard/pages.js';
import { horizonOf } from '../../../core/horizon.js';
import { VISITOR } from '../../../core/principal.js';
import { operationRoutes, performFor, runOperation } from '../admin.js';
import { readJson } from '../body.js';
import { Refusal } from '../refusal.js';
import type { Request } from '../request.js';
import type { ServiceRoute } from '../route.js';
import { type Answer, type Call, JSON_TYPE, type Route } from '../route.js';
import type { Services } from '../services.js';
import { authHandlers } from './auth.js';
import { blockedHandlers } from './blocked.js';
import type { Cookie } from './cookie.js';
import { cookieOf } from './cookie.js';
import { explaining } from './explaining.js';
import type { Handlers, RequestContext } from './handler.js';
import { publicHandlers } from './public.js';
import { throttle } from './throttle.js';

const LARGEST_FORM = 2 ** 19;

const HANDLERS: Handlers = {
  ...authHandlers,
  ...publicHandlers,
  ...blockedHandlers,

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
  ...operationRoutes(
    '/app/admin',
    'open',
    (name, call, services) => answerOperation(name, call, services, 'console'),
    ADMIN_ROUTES,
  ),
  ...operationRoutes(
    '/app/own',
    'open',
    (name, call, services) => answerOperation(name, call, services, 'dashboard'),
    ACCOUNT_ROUTES,
  ),
];

/** A person may do these before they have verified their address. */
const FOR_UNVERIFIED: readonly OperationName[] = [
  'password change',
  'sign-in delete',
  'account leave',
  'keys revoke',
  'sensors revoke',
  'billing refresh',
];

/** These operations end all of the person's sessions, so the browser that ran one is signed in again afterwards. */
const SIGNING_OUT: readonly OperationName[] = ['password change', 'second factor confirm'];

function wantedAccount({ headers }: Request): string {
  return `${headers[ACCOUNT_HEADER] ?? ''}`;
}

async function callerOf(request: Request, { token }: Cookie, { ingest, clock }: Services): Promise<Caller | undefined> {
  return token ? callerWith(ingest.store, token, wantedAccount(request), clock()) : undefined;
}

async function answerOperation(
  name: OperationName,
  call: Call<object>,
  services: Services,
  via: 'console' | 'dashboard',
): Promise<Answer> {
  const { request, response } = call;
  const isChange = routeOf(name).method !== 'GET';
  if (isChange) refuseOtherSites(request, services.publicUrl);
  const cookie = await cookieOf(request, response, services);
  const caller = await callerOf(request, cookie, services);
  if (!caller?.account?.operator)
    await throttle({ ...services, request }, isChange ? 'changes' : 'browsing', caller?.person.id);
  requireCaller(via === 'console' ? 'operator' : 'person', caller);
  const { person, account } = caller as Caller;
  // A service with no mail can't verify addresses, so it doesn't require verification.
  if (isChange && services.sendMail && !person.verified && !FOR_UNVERIFIED.includes(name))
    throw new Refusal(403, `Verify your address first, with the link that was mailed to ${person.email}`);
  // The server falls back to another account if the person has lost their role. A change must never go to that account.
  if (isChange && PERMISSIONS[name][1] !== 'person' && wantedAccount(request) && wantedAccount(request) !== account?.id)
    throw new Refusal(403, 'You no longer have a role in the account that this page shows; reload the page');
  const body = await runOperation(name, call, services, {
    principal: principalFor(person, account, via),
    actor: person.email,
  });
  if (SIGNING_OUT.includes(name))
    await cookie.set((await signInAgain(services.ingest.store, person, services.clock())).token);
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
  const caller = await callerOf(request, cookie, services);
  const account = caller?.account;
  const note: RequestContext['note'] = (person, action, subject, accountId = person.id) =>
    audit(ingest.store, { at: clock(), accountId, actor: person.email, action, subject });
  const principal = caller ? principalFor(caller.person, account, 'dashboard') : VISITOR;
  const perform = ((operation, input) =>
    performFor(services, response, {
      name: operation,
      input,
      principal,
      actor: caller?.person.email ?? '',
    })) as RequestContext['perform'];
  const { live, sandbox: _sandbox, ...rest } = services;
  const views = live.viewsFor(principal, horizonOf(account));
  const context = {
    ...rest,
    views,
    request,
    cookie,
    caller,
    principal,
    perform,
    note,
    linkKey: live.replica.state.cookieKey,
  };
  if (!account?.operator) await throttle(context, method === 'GET' ? 'browsing' : 'changes', caller?.person.id);
  requireCaller(who, caller);
  if (who === 'public' && isPrivate && !account) throw new Refusal(401, 'Sign in first');

  const input =
    method === 'POST' ? checkObject(schema as TObject, await readJson(request, LARGEST_FORM), 'The body') : call.query;
  const handler = HANDLERS[name] as (input: unknown, context: RequestContext<Caller | undefined>) => Promise<unknown>;
  const output = await explaining(handler(input, context), services.log);
  return {
    type: JSON_TYPE,
    ownCaching: 'no-store',
    body: Buffer.isBuffer(output) ? output : JSON.stringify(output ?? {}),
  };
}

function requireCaller(who: Who, caller: Caller | undefined): void {
  if (who !== 'person' && who !== 'operator') return;
  if (!caller) throw new Refusal(401, 'Sign in first');
  if (who === 'operator' && !roleIn(caller.grants, null)) throw new Refusal(403, 'Only an operator may do this');
}

/** Guards against cross-site request forgery, in addition to the cookie's SameSite attribute. */
function refuseOtherSites({ headers }: Request, publicUrl: string | undefined): void {
  const origin = headers.origin === undefined ? undefined : (URL.parse(headers.origin)?.host ?? 'null');
  const isOwn = headers['sec-fetch-site']
    ? headers['sec-fetch-site'] === 'same-origin'
    : [undefined, headers.host, URL.parse(publicUrl ?? '')?.host].includes(origin);
  if (!isOwn || !headers[DASHBOARD_HEADER])
    throw new Refusal(403, 'Only the dashboard may send this; behind a proxy, the operator must set --public-url');
}
