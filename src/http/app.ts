import Fastify, { type FastifyInstance, type FastifyReply, type FastifyRequest } from 'fastify';
import { type RawQuery, readQuery } from '../contract/query.js';
import { codeOf } from '../core/failure.js';
import { MINUTE, SECOND } from '../core/time.js';
import type { Views } from '../views/views.js';
import { refusalFor, refuseConnection } from './errors.js';
import { type Admission, admit, admitUncounted } from './gate.js';
import { Refusal } from './refusal.js';
import { answerOf, respond } from './respond.js';
import type { Call, Route, Services } from './route.js';
import { ROUTES } from './routes/index.js';
import { requestIdOf } from './traffic.js';
import { answerUnrouted } from './unrouted.js';

declare module 'fastify' {
  interface FastifyRequest {
    admission: Admission | undefined;
    routePath: string;
    /** 0 unless requests are being timed. */
    beganAt: number;
  }
}

export interface ConnectionLimits {
  maxConnections: number;
  idleTimeout: number;
}

export function buildApp(services: Services, { maxConnections, idleTimeout }: ConnectionLimits): FastifyInstance {
  const { proxies, traffic } = services;
  const fail = (error: unknown, request: FastifyRequest, reply: FastifyReply): void =>
    refuse(error, request, reply, services);
  const unrouted = (request: FastifyRequest, reply: FastifyReply, malformed?: Refusal): void => {
    answerUnrouted(request, reply.hijack(), ROUTES, services, malformed).catch((error) => fail(error, request, reply));
  };

  // Fastify gets no logger: it would log URLs, which can hold list tokens, and time every request.
  const app = Fastify({
    trustProxy: proxies.any && ((peer: string) => proxies.trusts(peer)),
    requestTimeout: MINUTE,
    // Also ends a download or a stream whose reader takes nothing for that long.
    connectionTimeout: idleTimeout,
    keepAliveTimeout: Math.min(72 * SECOND, idleTimeout),
    http: { headersTimeout: Math.min(20 * SECOND, idleTimeout), connectionsCheckingInterval: 2 * SECOND },
    genReqId: ({ headers }) => requestIdOf(headers['x-request-id']),
    forceCloseConnections: 'idle',
    return503OnClosing: false,
    clientErrorHandler: refuseConnection,
    frameworkErrors: (_error, request, reply) =>
      unrouted(
        request as FastifyRequest,
        reply as FastifyReply,
        new Refusal(400, 'The URL has a bad percent-encoding'),
      ),
  });
  app.server.maxConnections = maxConnections;
  app.decorateRequest('admission', undefined).decorateRequest('routePath', '').decorateRequest('beganAt', 0);
  // No body is read before the gate has let its request in.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', (_request, _payload, done) => done(null));
  app.setErrorHandler((error, request, reply) => {
    if (request.is404) unrouted(request, reply);
    else if (codeOf(error) === 'FST_ERR_CTP_INVALID_MEDIA_TYPE')
      unrouted(request, reply, new Refusal(400, 'Content-Type must be a media type, such as application/json'));
    else fail(error, request, reply);
  });
  app.setNotFoundHandler((request, reply) => unrouted(request, reply));

  for (const route of ROUTES) {
    app.route({
      method: route.method === 'GET' ? ['GET', 'HEAD'] : route.method,
      url: route.path.replace(/:\w+\*$/, '*'),
      // No promise unless one is needed: a request with a known key and a kept answer ends in one tick.
      handler(request, reply): void {
        request.routePath = route.path;
        request.beganAt = traffic.began();
        const admission = route.access === 'open' ? undefined : admit(request, reply, route.access, services);
        const done =
          admission instanceof Promise
            ? admission.then(
                (decided) => handle(route, services, request, reply, decided),
                async (error: unknown) => {
                  // Even when the key can't be checked, the answer says where the caller's address stands.
                  request.admission = await admitUncounted(request, route.access, services);
                  throw error;
                },
              )
            : handle(route, services, request, reply, admission);
        done?.catch((error: unknown) => fail(error, request, reply));
      },
    });
  }
  return app;
}

function handle(
  route: Route,
  services: Services,
  request: FastifyRequest,
  reply: FastifyReply,
  admission: Admission | undefined,
): Promise<void> | undefined {
  request.admission = admission;
  if (admission?.refusal) throw admission.refusal;
  const { credential, secret, allowance } = admission ?? {};
  const query = readQuery(route.query, request.query as RawQuery);
  const params = request.params as Call<unknown>['params'];
  const call = (views: Views) =>
    route.handle({ query, params, request, response: reply.raw, views, credential, secret, services });

  const answer = credential?.kind === 'test' ? services.sandbox().then(call) : call(services.live);
  if (answer instanceof Promise) return answer.then((ready) => respond(reply, ready, allowance, services));
  respond(reply, answer, allowance, services);
  return undefined;
}

function refuse(error: unknown, request: FastifyRequest, reply: FastifyReply, services: Services): void {
  const refusal = refusalFor(error, request, services.log);
  if (reply.raw.headersSent) reply.raw.destroy();
  else respond(reply, answerOf(refusal), request.admission?.allowance, services);
}
