import type { ServerResponse } from 'node:http';
import { isList } from './access.js';
import { missingPage } from './dashboard/files.js';
import { admit, noteAllowance } from './gate.js';
import { Refusal } from './refusal.js';
import type { Request } from './request.js';
import type { ServiceRoute } from './route.js';
import { type Answer, NO_BODY } from './route.js';
import type { Services } from './services.js';
import type { Target } from './target.js';

const ALLOWED_HEADERS =
  'Authorization, Content-Type, Last-Event-ID, If-None-Match, If-Modified-Since, Cache-Control, *';

/**
 * Answers a request that no route handles: a CORS preflight, a wrong method or an unknown path. Under /v1/ the request
 * still counts against the caller's quota. `routes` are the routes at the request's path.
 */
export async function answerUnrouted(
  request: Request,
  response: ServerResponse,
  { path, isMalformed }: Target,
  routes: readonly ServiceRoute[],
  services: Services,
): Promise<Answer> {
  const [route] = routes;
  const wanted = route ? routes.map(({ method }) => method) : ['GET'];
  const methods = [...wanted.map((method) => (method === 'GET' ? 'GET, HEAD' : method)), 'OPTIONS'].join(', ');
  const counted = route ? route.access !== 'open' : path.startsWith('/v1/');
  // Other origins get no preflight for the dashboard's endpoints.
  const asksForOptions = request.method === 'OPTIONS' && !path.startsWith('/app/');
  if (counted) {
    const access = route && isList(route.access) ? 'list' : 'anyone';
    const isPreflight = asksForOptions && request.headers['access-control-request-method'] !== undefined;
    await (isPreflight ? noteAllowance(request, access, services) : admit(request, response, access, services));
  }

  if (asksForOptions) {
    const headers = ['Allow', methods, 'Access-Control-Allow-Methods', methods, 'Access-Control-Max-Age', '7200'];
    return {
      status: 204,
      type: '',
      headers: [...headers, 'Access-Control-Allow-Headers', ALLOWED_HEADERS],
      body: NO_BODY,
    };
  }
  if (isMalformed) throw new Refusal(400, 'The URL has a bad percent-encoding');
  if (route)
    throw new Refusal(405, `${request.method} is not allowed here; use ${wanted.join(' or ')}`, ['Allow', methods]);
  if (!counted && request.method === 'GET' && request.headers.accept?.includes('text/html')) return missingPage(path);
  throw new Refusal(404, 'There is no such endpoint; /docs lists them all');
}
