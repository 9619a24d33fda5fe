import { createServer, type Server, type ServerResponse } from 'node:http';
import { readQuery } from '../../contract/query.js';
import { MINUTE, SECOND } from '../../core/time.js';
import { endOfTurn } from '../../core/event-loop.js';
import { refusalFor, refuseConnection } from './errors.js';
import { type Admission, admit } from './gate.js';
import { Request } from './request.js';
import { answerOf, respond } from './respond.js';
import type { Answer, Services } from './route.js';
import { Router } from '../../http/router.js';
import { ROUTES } from './routes/index.js';
import { targetOf } from './target.js';
import { answerUnrouted } from './unrouted.js';

const ROUTER = new Router(ROUTES);
const NO_KEY: Admission = { credential: undefined, secret: undefined };

export interface ConnectionLimits {
  maxConnections: number;
  idleTimeout: number;
}

export function buildApp(services: Services, { maxConnections, idleTimeout }: ConnectionLimits): Server {
  const server = createServer(
    {
      IncomingMessage: Request,
      requestTimeout: MINUTE,
      keepAliveTimeout: Math.min(72 * SECOND, idleTimeout),
      headersTimeout: Math.min(20 * SECOND, idleTimeout),
      connectionsCheckingInterval: 2 * SECOND,
    },
    (request, response) => void serve(request, response, services),
  );
  server.maxConnections = maxConnections;
  // Also ends a download or a stream whose reader takes nothing for that long.
  server.setTimeout(idleTimeout);
  return server.on('clientError', refuseConnection) as unknown as Server;
}

async function serve(request: Request, response: ServerResponse, services: Services): Promise<void> {
  try {
    services.traffic.began(request);
    // Requests that came together then take each step together, which nearly doubles the rate under load.
    await endOfTurn();
    respond(request, response, await answerTo(request, response, services), services);
  } catch (error) {
    const refusal = refusalFor(error, request, services.log);
    if (response.headersSent) response.destroy();
    else respond(request, response, answerOf(refusal), services);
  }
}

async function answerTo(request: Request, response: ServerResponse, services: Services): Promise<Answer | string> {
  const target = targetOf(request.url ?? '');
  request.query = target.query;
  const { routes = [], parameter = '' } = ROUTER.find(target.path) ?? {};
  const method = request.method === 'HEAD' ? 'GET' : request.method;
  const route = routes.find((candidate) => candidate.method === method);
  if (!route || target.isMalformed) return answerUnrouted(request, response, target, routes, services);

  request.routePath = route.path;
  const { credential, secret } =
    route.access === 'open' ? NO_KEY : await admit(request, response, route.access, services);
  const query = readQuery(route.query, request.query);
  const views = credential?.kind === 'test' ? await services.sandbox() : services.live;
  return route.handle({ query, parameter, request, response, views, credential, secret, services });
}
