import type { FastifyReply, FastifyRequest } from 'fastify';
import { type Credential, faultOf } from '../access/credentials.js';
import { type Allowance, addressQuota } from '../access/quotas.js';
import { canonicalAddress, clientNetwork } from '../core/address.js';
import { spelledHost } from '../core/normalise.js';
import { LIST_LIMITS, type Limits, PLAN_LIMITS } from '../core/plans.js';
import { plural } from '../core/text.js';
import { SECOND } from '../core/time.js';
import { after, type Soon } from '../core/turns.js';
import { Refusal } from './refusal.js';
import type { Access, Services } from './route.js';

/** The gate's decision on one request. */
export interface Admission {
  credential: Credential | undefined;
  secret: string | undefined;
  allowance: Allowance;
  refusal: Refusal | undefined;
}

const BEARER = /^bearer +(\S+) *$/i;
const STREAM_RETRY_SECONDS = 5;
const SENSORS_ONLY = 'This endpoint needs a sensor\'s token; send "Authorization: Bearer sn_..."';

/** Identifies the caller, counts the request, and decides between 429, 401, 403 and letting it in, in that order. */
export function admit(
  request: FastifyRequest,
  reply: FastifyReply,
  access: Access,
  services: Services,
): Soon<Admission> {
  const { proxies, credentials, quotas, clock, isPrivate } = services;
  proxies.warnIfUnnamed(request.raw);
  const secret = secretOf(request, access);
  return after(secret ? credentials.find(secret) : undefined, (found) => {
    const now = clock();
    const fault = secret === undefined ? missingFault(access, isPrivate) : keyFault(secret, found, access, now);
    const credential = fault ? undefined : found;
    const { quota, limits } = payerFor(request, access, credential);
    return after(
      access === 'stream' && credential?.paid ? holdStream(reply, credential, services) : undefined,
      (full) =>
        after(quotas.take(quota, limits, now, full ? 0 : 1), (allowance) => {
          if (credential && allowance.granted) quotas.noteUse(credential.id);
          const refusal = allowance.granted
            ? (full ?? refusalOf(fault, access, credential))
            : overLimit(allowance, now, !credential && access !== 'list');
          return { credential, secret, allowance, refusal };
        }),
    );
  });
}

/** As for a preflight, with which browsers send no key. */
export async function admitUncounted(
  request: FastifyRequest,
  access: Access,
  { quotas, clock }: Services,
): Promise<Admission> {
  const { quota, limits } = payerFor(request, access, undefined);
  return {
    credential: undefined,
    secret: undefined,
    allowance: await quotas.take(quota, limits, clock(), 0),
    refusal: undefined,
  };
}

/** Empty when the header is no bearer's. */
export function bearerIn(header: string): string {
  return BEARER.exec(header)?.[1] ?? '';
}

/** Undefined when none was sent, and empty when what was sent can't be one. */
function secretOf({ headers, query }: FastifyRequest, access: Access): string | undefined {
  if (headers.authorization) return bearerIn(headers.authorization);
  const token = access === 'list' ? (query as { token?: string | string[] } | undefined)?.token : undefined;
  const first = (Array.isArray(token) ? token.find(Boolean) : token) || undefined;
  return first && (first.startsWith('lt_') ? first : '');
}

/** Holds one of the plan's streams until the response ends, or gives the refusal. */
async function holdStream(
  reply: FastifyReply,
  { quota, limits }: Credential,
  { quotas }: Services,
): Promise<Refusal | undefined> {
  const release = await quotas.holdStream(quota, limits.streams);
  if (!release) {
    const message = `This account may hold ${plural(limits.streams, 'stream')} at once; close one first`;
    return new Refusal(429, message, ['Retry-After', `${STREAM_RETRY_SECONDS}`]);
  }
  // A response that waits behind another on its connection has no socket and never closes. No stream is opened for it.
  if (!reply.raw.socket || reply.raw.socket.destroyed) release();
  else reply.raw.once('close', release);
  return undefined;
}

function refusalOf(fault: string | undefined, access: Access, credential: Credential | undefined): Refusal | undefined {
  if (fault) return new Refusal(401, fault, ['WWW-Authenticate', 'Bearer']);
  if (!needsPaidPlan(access) || credential?.paid) return undefined;
  const lacking = 'This endpoint needs the Pro or Enterprise plan; a test key opens it on the sandbox';
  return new Refusal(
    403,
    credential?.kind === 'sensor' ? 'This sensor is not approved yet; ask the operator' : lacking,
  );
}

function needsPaidPlan(access: Access): boolean {
  return access === 'paid' || access === 'stream' || access === 'follower';
}

function missingFault(access: Access, isPrivate: boolean): string | undefined {
  if (access === 'sensor') return SENSORS_ONLY;
  if (needsPaidPlan(access)) return 'This endpoint needs a key; send "Authorization: Bearer <key>"';
  if (!isPrivate) return undefined;
  return `This service is private; send "Authorization: Bearer <key>"${access === 'list' ? ' or add ?token=<list token>' : ''}`;
}

function keyFault(secret: string, found: Credential | undefined, access: Access, now: number): string | undefined {
  if (secret === '') return 'Send a key as "Authorization: Bearer <key>"; only a list token (lt_...) goes in ?token=';
  if (found && access === 'sensor' && found.kind !== 'sensor') return SENSORS_ONLY;
  if (found?.kind === 'sensor' && access !== 'sensor' && access !== 'follower')
    return "A sensor's token is no API key; use an API key";
  if (found?.kind === 'list' && access !== 'list') return 'A list token opens only the lists; use an API key';
  return faultOf(found, now);
}

function payerFor(
  request: FastifyRequest,
  access: Access,
  credential: Credential | undefined,
): { quota: string; limits: Limits } {
  if (credential && (access !== 'list' || credential.kind === 'list')) return credential;
  return access === 'list'
    ? { quota: addressQuota('list', networkOf(request)), limits: LIST_LIMITS }
    : { quota: addressQuota('api', networkOf(request)), limits: PLAN_LIMITS.free };
}

/** Some proxies add a port to the forwarded address. What is no address at all counts against the proxy. */
export function networkOf(request: FastifyRequest): string {
  const forwarded = canonicalAddress(request.ip ?? '') ?? canonicalAddress(spelledHost(request.ip ?? '') ?? '');
  return clientNetwork(
    forwarded ?? canonicalAddress(request.socket.remoteAddress?.split('%', 1)[0] ?? '') ?? '0.0.0.0',
  );
}

export function overLimit({ limit, window, resetAt }: Allowance, now: number, keyless: boolean): Refusal {
  const wait = Math.max(1, Math.ceil((resetAt - now) / SECOND));
  const remedy = `try again in ${plural(wait, 'second')}${keyless ? ', or send a valid key' : ''}`;
  return new Refusal(429, `The limit of ${plural(limit, 'request')} a ${window} is used up; ${remedy}`, [
    'Retry-After',
    `${wait}`,
  ]);
}
