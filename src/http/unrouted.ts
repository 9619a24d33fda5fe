import type { FastifyReply, FastifyRequest } from 'fastify';
import { missingPage } from './dashboard/files.js';
import { admit, admitUncounted } from './gate.js';
import { Refusal } from './refusal.js';
import { answerOf, respond } from './respond.js';
import { type Access, NO_BODY, type Route, type Services } from './route.js';

const ALLOWED_HEADERS =
  'Authorization, Content-Type, Last-Event-ID, If-None-Match, If-Modified-Since, Cache-Control, *';

/** Answers what no route takes: a preflight, a wrong method or an unknown path. Under /v1/ it is counted too. */
export async function answerUnrouted(
  request: FastifyRequest,
  reply: FastifyReply,
  routes: readonly Route[],
  services: Services,
  malformed?: Refusal,
): Promise<void> {
  const path = request.url.split('?', 1)[0] ?? '';
  const route = routes.find((candidate) => matches(candidate.path, path));
  const methods = route && route.method !== 'GET' ? `${route.method}, OPTIONS` : 'GET, HEAD, OPTIONS';
  const counted = route ? route.access !== 'open' : path.startsWith('/v1/');
  const access: Access = route?.access === 'list' ? 'list' : 'anyone';

  // Other origins get no preflight for the dashboard's endpoints.
  if (request.method === 'OPTIONS' && !path.startsWith('/app/')) {
    const headers = ['Allow', methods, 'Access-Control-Allow-Methods', methods, 'Access-Control-Max-Age', '7200'];
    headers.push('Access-Control-Allow-Headers', ALLOWED_HEADERS);
    const isPreflight = request.headers['access-control-request-method'] !== undefined;
    const admission = counted
      ? await (isPreflight ? admitUncounted(request, access, services) : admit(request, reply, access, services))
      : undefined;
    return respond(
      reply,
      admission?.refusal ? answerOf(admission.refusal) : { status: 204, type: '', headers, body: NO_BODY },
      admission?.allowance,
      services,
    );
  }

  if (!route && !counted && !malformed && request.method === 'GET' && request.headers.accept?.includes('text/html')) {
    return respond(reply, missingPage(path), undefined, services);
  }
  const admission = counted ? await admit(request, reply, access, services) : undefined;
  const notHere = route
    ? new Refusal(405, `${request.method} is not allowed here; use ${route.method}`, ['Allow', methods])
    : new Refusal(404, 'There is no such endpoint; /docs lists them all');
  respond(reply, answerOf(admission?.refusal ?? malformed ?? notHere), admission?.allowance, services);
}

function matches(pattern: string, path: string): boolean {
  const wanted = pattern.split('/');
  const given = path.split('/');
  const open = wanted.at(-1)?.endsWith('*');
  return (
    (open || wanted.length === given.length) && wanted.every((part, at) => part.startsWith(':') || part === given[at])
  );
}
