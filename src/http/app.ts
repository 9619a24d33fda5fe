import { createServer, type Server, type ServerResponse } from 'node:http';
import { readQuery } from '../contract/query.js';
import { MINUTE, SECOND } from '../core/time.js';
import { after, type Soon } from '../core/turns.js';
import { refusalFor, refuseConnection } from './errors.js';
import { type Admission, admit } from './gate.js';
import { Request } from './request.js';
import { answerOf, respond } from './respond.js';
import type { Answer, Route, Services } from './route.js';
import { Router } from './router.js';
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
    (request, response) => serve(request, response, services),
  );
  server.maxConnections = maxConnections;
  // Also ends a download or a stream whose reader takes nothing for that long.
  server.setTimeout(idleTimeout);
  return server.on('clientError', refuseConnection) as unknown as Server;
}

/** No promise unless one is needed: a request with a known key and a kept answer ends in one tick. */
function serve(request: Request, response: ServerResponse, services: Services): void {
  const fail = (error: unknown): void => {
    const refusal = refusalFor(error, request, services.log);
    if (response.headersSent) response.destroy();
    else respond(request, response, answerOf(refusal), services);
  };
  try {
    services.traffic.began(request);
    const done = after(answerTo(request, response, services), (answer) => respond(request, response, answer, services));
    if (done instanceof Promise) done.catch(fail);
  } catch (error) {
    fail(error);
  }
}

function answerTo(request: Request, response: ServerResponse, services: Services): Soon<Answer | string> {
  const target = targetOf(request.url ?? '');
  request.query = target.query;
  const { routes = [], parameter = '' } = ROUTER.find(target.path) ?? {};
  const method = request.method === 'HEAD' ? 'GET' : request.method;
  const route = routes.find((candidate) => candidate.method === method);
  if (!route || target.isMalformed) return answerUnrouted(request, response, target, routes, services);

  request.routePath = route.path;
  return after(route.access === 'open' ? NO_KEY : admit(request, response, route.access, services), (admission) =>
    call(route, parameter, request, response, admission, services),
  );
}

function call(
  route: Route,
  parameter: string,
  request: Request,
  response: ServerResponse,
  { credential, secret }: Admission,
  services: Services,
): Soon<Answer | string> {
  const query = readQuery(route.query, request.query);
  return after(credential?.kind === 'test' ? services.sandbox() : services.live, (views) =>
    route.handle({ query, parameter, request, response, views, credential, secret, services }),
  );
}
