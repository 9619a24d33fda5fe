import type { ServerResponse } from 'node:http';
import { type Credential, faultOf } from '../../access/credentials.js';
import { type Allowance, addressQuota } from '../../access/quotas.js';
import { BOUNCER_LIMITS, LIST_LIMITS, type Limits, PLAN_LIMITS, SHARING_LIMITS } from '../../core/plans.js';
import type { Principal } from '../../core/principal.js';
import { plural } from '../../core/text.js';
import { SECOND } from '../../core/time.js';
import { ACCESS_RULES, type Access, ADMINS_ONLY, isList, MANAGERS_ONLY, SENSORS_ONLY, SHARING_KEY } from './access.js';
import type { Proxies } from './proxies.js';
import { Refusal } from './refusal.js';
import type { Request } from './request.js';
import type { Services } from './services.js';

/**
 * The credential of a caller who has been admitted, and the secret that they sent. Both are undefined without a key.
 */
export interface Admission {
  credential: Credential | undefined;
  secret: string | undefined;
}

const BEARER = /^bearer +(\S+) *$/i;
const BASIC = /^basic +(\S+) *$/i;
const STREAM_RETRY_SECONDS = 5;

/** Identifies the caller and counts the request against a quota. It may refuse with 429, 401 or 403, in that order. */
export async function admit(
  request: Request,
  response: ServerResponse,
  access: Access,
  services: Services,
): Promise<Admission> {
  const { proxies, credentials, quotas, clock, isPrivate } = services;
  proxies.warnIfUnnamed(request);
  const secret = secretOf(request, access);
  let found: Credential | undefined;
  try {
    found = secret ? await credentials.find(secret) : undefined;
  } catch (error) {
    // Even when the key can't be checked, the answer gets the rate limit headers for the caller's IP address.
    await noteAllowance(request, access, services);
    throw error;
  }
  const fault = secret === undefined ? missingFault(access, isPrivate) : keyFault(secret, found, access, clock());
  const credential = fault ? undefined : found;

  // If the plan has no free stream, `full` holds the refusal, and the request isn't counted against the quota.
  const full = access === 'stream' && credential?.paid ? await holdStream(response, credential, services) : undefined;
  const { quota, limits } = payerFor(request, access, credential, proxies);
  const now = clock();
  request.allowance = await quotas.take(quota, limits, now, full ? 0 : 1);
  if (!request.allowance.granted) throw overLimit(request.allowance, now, !credential && !isList(access));
  if (credential) quotas.noteUse(credential.id);
  const refusal = full ?? refusalOf(fault, access, credential);
  if (refusal) throw refusal;
  return { credential, secret };
}

/**
 * Records the remaining quota of the caller's IP address for the rate limit headers, without counting the request. A
 * CORS preflight uses this, because browsers send no key with one.
 */
export async function noteAllowance(request: Request, access: Access, services: Services): Promise<void> {
  const { quota, limits } = payerFor(request, access, undefined, services.proxies);
  request.allowance = await services.quotas.take(quota, limits, services.clock(), 0);
}

/** Returns the token in an Authorization header, or an empty string if the header isn't a Bearer header. */
export function bearerIn(header: string): string {
  return BEARER.exec(header)?.[1] ?? '';
}

function passwordIn(header: string): string {
  const login = Buffer.from(BASIC.exec(header)?.[1] ?? '', 'base64').toString();
  return login.slice(login.indexOf(':') + 1);
}

/** Returns the key that the caller sent: undefined if there is none, and an empty string if it has the wrong form. */
function secretOf({ headers, query }: Request, access: Access): string | undefined {
  const { authorization } = headers;
  if (authorization)
    return bearerIn(authorization) || (ACCESS_RULES[access].takesBasic ? passwordIn(authorization) : '');
  if (ACCESS_RULES[access].takesApiKey) return headers['x-api-key']?.toString();
  const token = isList(access) ? query?.token : undefined;
  const first = (Array.isArray(token) ? token.find(Boolean) : token) || undefined;
  return first && (first.startsWith('lt_') ? first : '');
}

/** Reserves one of the plan's streams until the response ends. Returns a refusal if none is free. */
async function holdStream(
  response: ServerResponse,
  { quota, limits }: Credential,
  { quotas }: Services,
): Promise<Refusal | undefined> {
  const release = await quotas.holdStream(quota, limits.streams);
  if (!release) {
    const message = `This account may hold ${plural(limits.streams, 'stream')} at once; close one first`;
    return new Refusal(429, message, ['Retry-After', `${STREAM_RETRY_SECONDS}`]);
  }
  // A pipelined response has no socket yet and never emits `close`. No stream is opened for it, so release at once.
  if (!response.socket || response.socket.destroyed) release();
  else response.once('close', release);
  return undefined;
}

function refusalOf(fault: string | undefined, access: Access, credential: Credential | undefined): Refusal | undefined {
  const { takesBasic, isPaid } = ACCESS_RULES[access];
  if (fault)
    return new Refusal(401, fault, ['WWW-Authenticate', takesBasic ? 'Basic realm="Reefbell", Bearer' : 'Bearer']);
  if (access === 'admin' && credential?.kind !== 'admin') return new Refusal(403, ADMINS_ONLY);
  if (access === 'manage' && credential?.kind !== 'manage') return new Refusal(403, MANAGERS_ONLY);
  if (access === 'account' && credential?.kind === 'test')
    return new Refusal(403, 'The sandbox has none of these; use a live key');
  if (!isPaid || credential?.paid || credential?.approved) return undefined;
  const lacking = 'This endpoint needs the Pro or Enterprise plan; a test key opens it on the sandbox';
  return new Refusal(
    403,
    credential?.kind === 'sensor' ? 'This sensor is not approved yet; ask the operator' : lacking,
  );
}

function missingFault(access: Access, isPrivate: boolean): string | undefined {
  const { needsKey } = ACCESS_RULES[access];
  if (needsKey || !isPrivate) return needsKey;
  return `This service is private; send "Authorization: Bearer <key>"${isList(access) ? ' or add ?token=<list token>' : ''}`;
}

function keyFault(secret: string, found: Credential | undefined, access: Access, now: number): string | undefined {
  const { takesBasic, sensors } = ACCESS_RULES[access];
  if (secret === '' && takesBasic) return SHARING_KEY;
  if (secret === '') return 'Send a key as "Authorization: Bearer <key>"; only a list token (lt_...) goes in ?token=';
  if (found && sensors === 'only' && found.kind !== 'sensor') return SENSORS_ONLY;
  if (found?.kind === 'sensor' && !sensors) return "A sensor's token is not an API key; use an API key";
  if (found?.kind === 'admin' && !found.principal.isOperator)
    return "This admin key's account is no longer an operator's";
  if (found?.kind === 'manage' && access !== 'manage') return 'A manage key opens only /v1/account/; use an API key';
  if (found?.kind === 'list' && !isList(access) && access !== 'bouncer')
    return 'A list token opens only the lists; use an API key';
  return faultOf(found, now);
}

function payerFor(
  request: Request,
  access: Access,
  credential: Credential | undefined,
  proxies: Proxies,
): { quota: string; limits: Limits } {
  const { quota } = ACCESS_RULES[access];
  if (credential?.paid && quota === 'sharing') return { quota: `sharing:${credential.quota}`, limits: SHARING_LIMITS };
  if (credential?.kind === 'list' && credential.paid && quota === 'bouncer')
    return { quota: `bouncer:${credential.quota}`, limits: BOUNCER_LIMITS };
  if (credential && (quota !== 'list' || credential.kind === 'list')) return credential;
  // Some TAXII clients first send each request without a password. Those tries count against the separate list quota.
  return quota
    ? { quota: addressQuota('list', proxies.networkOf(request)), limits: LIST_LIMITS }
    : { quota: addressQuota('api', proxies.networkOf(request)), limits: PLAN_LIMITS.free };
}

export function overLimit({ limit, window, resetAt }: Allowance, now: number, keyless: boolean): Refusal {
  const wait = Math.max(1, Math.ceil((resetAt - now) / SECOND));
  const remedy = `try again in ${plural(wait, 'second')}${keyless ? ', or send a valid key' : ''}`;
  return new Refusal(429, `The limit of ${plural(limit, 'request')} a ${window} is used up; ${remedy}`, [
    'Retry-After',
    `${wait}`,
  ]);
}

export async function isEntitled(
  secret: string,
  { audience }: Principal,
  { credentials, clock }: Services,
): Promise<boolean> {
  const credential = await credentials.find(secret);
  return credential?.paid === true && credential.principal.audience === audience && !faultOf(credential, clock());
}
