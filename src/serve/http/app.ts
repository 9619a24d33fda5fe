import { createServer, type Server, type ServerResponse } from 'node:http';
import { readQuery } from '../../contract/query.js';
import { endOfTurn } from '../../core/event-loop.js';
import { VISITOR } from '../../core/principal.js';
import { MINUTE, SECOND } from '../../core/time.js';
import { refusalFor, refuseConnection } from './errors.js';
import { type Admission, admit, isEntitled } from './gate.js';
import { keepShapes } from './keep-shapes.js';
import { Request } from './request.js';
import { answerOf, respond } from './respond.js';
import type { Reply } from './route.js';
import { Router } from './router.js';
import { ROUTES } from './routes/index.js';
import type { Services } from './services.js';
import { targetOf } from './target.js';
import { isTaxiiPath, taxiiError } from './taxii.js';
import { answerUnrouted } from './unrouted.js';

const ROUTER = new Router(ROUTES);
const NO_KEY: Admission = { credential: undefined, secret: undefined };

export interface ConnectionLimits {
  maxConnections: number;
  idleTimeout: number;
}

export function buildApp(
  answer: (request: Request, response: ServerResponse) => void,
  { maxConnections, idleTimeout }: ConnectionLimits,
): Server {
  const server = createServer(
    {
      IncomingMessage: Request,
      // This is long enough for an upload. The idle timeout disconnects a sender that stalls.
      requestTimeout: 15 * MINUTE,
      keepAliveTimeout: Math.min(72 * SECOND, idleTimeout),
      headersTimeout: Math.min(20 * SECOND, idleTimeout),
      connectionsCheckingInterval: 2 * SECOND,
    },
    answer,
  );
  server.maxConnections = maxConnections;
  // By default Node drops the answer to a client that closes its sending half, as `nc -N` and some proxies do.
  Object.assign(server, { httpAllowHalfOpen: true });
  // The idle timeout also ends a download or a stream whose client reads nothing for that long.
  server.setTimeout(idleTimeout);
  keepShapes(server as unknown as Server);
  return server.on('clientError', refuseConnection) as unknown as Server;
}

export async function serve(request: Request, response: ServerResponse, services: Services): Promise<void> {
  try {
    services.traffic.began(request);
    // Wait for the other requests of this turn of the event loop. They then run each step together, which keeps the
    // CPU's caches warm and nearly doubles the rate under load.
    await endOfTurn();
    respond(request, response, await answerTo(request, response, services), services);
  } catch (error) {
    const refusal = refusalFor(error, request, services.log);
    if (response.headersSent) response.destroy();
    else respond(request, response, (isTaxiiPath(request.url ?? '') ? taxiiError : answerOf)(refusal), services);
  }
}

async function answerTo(request: Request, response: ServerResponse, services: Services): Promise<Reply> {
  const target = targetOf(request.url ?? '');
  request.query = target.query;
  // TAXII's paths end in a slash. People often leave the slash out, so it is added here.
  const path = isTaxiiPath(target.path) ? target.path.replace(/\/?$/, '/') : target.path;
  const { routes = [], params = {} } = ROUTER.find(path) ?? {};
  const method = request.method === 'HEAD' ? 'GET' : request.method;
  const route = routes.find((candidate) => candidate.method === method);
  if (!route || target.isMalformed) return answerUnrouted(request, response, target, routes, services);

  request.routePath = route.path;
  const { credential, secret } =
    route.access === 'open' ? NO_KEY : await admit(request, response, route.access, services);
  const query = readQuery(route.query, request.query);
  const publisher = credential?.kind === 'test' ? await services.sandbox() : services.live;
  const principal = credential?.principal ?? VISITOR;
  const views = publisher.viewsFor(principal, credential?.horizon);
  const isStillEntitled = (): Promise<boolean> => isEntitled(secret ?? '', principal, services);
  const call = { query, params, request, response, principal, views, credential, isStillEntitled, node: services };
  const reply = await route.handle(call, services);
  if (route.method !== 'GET' && !route.isReadOnly) await services.live.showWrites();
  return reply;
}
