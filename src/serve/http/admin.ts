import { PERMISSIONS } from '../../contract/admin/permissions.js';
import { ACCOUNT_ROUTES, ADMIN_ROUTES, LIVE_KEY_ROUTES } from '../../contract/admin/routes.js';
import type { OperationHost } from '../../operations/admin/handler.js';
import { throttle } from './dashboard/throttle.js';

// Runs operations over HTTP. API keys, the dashboard and the console all use this code.

import { createWriteStream } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import type { ServerResponse } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { type TObject, Type } from '@sinclair/typebox';
import { OPERATION_SCHEMAS, type OperationName } from '../../contract/admin/index.js';
import { routeOf, UPLOADS } from '../../contract/admin/routes.js';
import { NoQuery } from '../../contract/common.js';
import { Abandoned } from '../../core/failure.js';
import type { OperationOrder } from '../../operations/admin/perform.js';
import { perform } from '../../operations/admin/perform.js';
import { LARGEST_FILE } from '../../operations/admin/upload.js';
import type { Access } from './access.js';
import { readJson } from './body.js';
import { explaining } from './dashboard/explaining.js';
import { Refusal } from './refusal.js';
import type { Request } from './request.js';
import type { Call, Reply, ServiceRoute } from './route.js';
import type { Services } from './services.js';

/**
 * These operations run on the serving thread, because they read a bounded amount or yield as they go. All others run on
 * a worker thread.
 */
const LIGHT: readonly OperationName[] = [
  'overview',
  'threats',
  'log',
  'appeals list',
  'feeds list',
  'feeds catalogue',

  'policy show',
  ...(Object.keys(ACCOUNT_ROUTES) as OperationName[]).filter(
    (name) => !['sensors revoke', 'customers remove', 'watch add', 'watch remove', 'watch evidence'].includes(name),
  ),
];

/** These operations check a password or a code, or call Stripe, so each person's use of them is rate-limited. */
const THROTTLED: Partial<Record<OperationName, 'passwords' | 'billing'>> = {
  'password change': 'passwords',
  'sign-in delete': 'passwords',
  'account delete': 'passwords',
  'second factor begin': 'passwords',
  'second factor confirm': 'passwords',
  'second factor codes': 'passwords',
  'second factor remove': 'passwords',
  'billing checkout': 'billing',
  'billing portal': 'billing',
  'billing refresh': 'billing',
};

export function operationRoutes(
  prefix: string,
  access: Access,
  answer: (name: OperationName, call: Call<object>, services: Services) => Promise<Reply>,
  operations: object,
): ServiceRoute[] {
  return (Object.keys(operations) as OperationName[]).map((name) => {
    const { method, path, hasJsonBody } = routeOf(name);
    const { summary, input, output } = OPERATION_SCHEMAS[name] as { summary: string; input: TObject; output: TObject };
    const inPath = [...path.matchAll(/:(\w+)/g)].map(([, field = '']) => field);
    const rest = Type.Omit(input, inPath) as TObject;
    return {
      method,
      path: prefix + path,
      access,
      summary: summary.charAt(0).toUpperCase() + summary.slice(1),
      description: `The operation \`${name}\`.${PERMISSIONS[name][1] === 'person' ? '' : ` It needs the role ${PERMISSIONS[name][0]}, or a higher one.`}`,
      params: Object.fromEntries(inPath.map((field) => [field, input.properties[field]?.description ?? ''])),
      query: hasJsonBody ? NoQuery : rest,
      body: hasJsonBody ? rest : UPLOADS.includes(name) ? 'application/octet-stream' : undefined,
      response: output,
      handle: (call, services) => answer(name, call, services),
    };
  });
}

type OperationCaller = Pick<OperationOrder, 'principal' | 'actor'>;

/** Runs an operation for a caller. A light operation runs on this thread, and stops early if the caller disconnects. */
export function performFor(
  services: Services,
  response: ServerResponse,
  order: OperationOrder,
  file?: string,
): Promise<unknown> {
  const { ingest, background, billing, isDemo, isPrivate, catalogueMirror, feedTimeout } = services;
  const whole = {
    ...order,
    circumstances: { isDemo, isPrivate, url: services.ownUrl(), catalogueMirror, feedTimeout, file },
  };
  const isEveryKey = order.name === 'keys list' && ['admin key', 'console'].includes(order.principal.via);
  if (!LIGHT.includes(order.name) || isEveryKey) {
    // Turn off the idle timeout, because the connection is silent until the work is done.
    response.setTimeout(0);
    return background.run('perform', whole).finally(() => showProtection(services));
  }
  const gone = new AbortController();
  const abort = (): void => gone.abort();
  response.once('close', abort);
  const performApart: OperationHost['performApart'] = (name, input) =>
    performFor(services, response, { ...order, name, input });
  return perform(ingest, whole, { signal: gone.signal }, { billing, performApart })
    .catch((error: unknown) => Promise.reject(gone.signal.aborted ? new Abandoned() : error))
    .finally(() => response.off('close', abort));
}

export async function runOperation(
  name: OperationName,
  { request, response, query, params }: Call<object>,
  services: Services,
  caller: OperationCaller,
): Promise<string> {
  const purpose = THROTTLED[name];
  if (purpose) await throttle({ ...services, request }, purpose, caller.principal.person?.id);
  const body = routeOf(name).hasJsonBody ? await readJson(request, undefined, {}) : query;
  if (typeof body !== 'object' || body === null || Array.isArray(body))
    throw new Refusal(400, 'The body must be a JSON object');
  const run = (file?: string): Promise<unknown> =>
    performFor(services, response, { name, input: { ...body, ...params }, ...caller }, file);
  return JSON.stringify(await explaining(UPLOADS.includes(name) ? withBodyOnDisk(request, run) : run(), services.log));
}

async function withBodyOnDisk<Result>(request: Request, work: (path: string) => Promise<Result>): Promise<Result> {
  const tooLarge = new Refusal(413, 'The file may be 1 GB at most; split it');
  if (Number(request.headers['content-length']) > LARGEST_FILE) throw tooLarge;
  const directory = await mkdtemp(join(tmpdir(), 'reefbell-'));
  async function* bounded(): AsyncGenerator<Buffer> {
    let size = 0;
    for await (const chunk of request.iterator({ destroyOnReturn: false })) {
      size += chunk.length;
      if (size > LARGEST_FILE) throw tooLarge;
      yield chunk;
    }
  }
  try {
    const path = join(directory, 'upload');
    await pipeline(bounded, createWriteStream(path)).catch((error: unknown) => {
      throw request.readableAborted ? new Refusal(400, 'The body was cut off') : error;
    });
    return await work(path);
  } finally {
    await rm(directory, { recursive: true, force: true });
  }
}

/**
 * Waits until this node uses the latest protected ranges. Sorting the ranges can take seconds. Only long operations
 * change them, so only long operations wait for this.
 */
async function showProtection({ live }: Services): Promise<void> {
  await live.showWrites();
  await live.replica.tablesBuilt().catch(() => undefined);
}

function runWithKey(name: OperationName, call: Call<object>, services: Services): Promise<string> {
  const { principal, credential } = call;
  return runOperation(name, call, services, { principal, actor: `${principal.person?.email} (${credential?.id})` });
}

/** Under /v1/account every answer is an object, and a list is that object's `data`. */
function withListInData(route: ServiceRoute): ServiceRoute {
  const { response, handle } = route;
  if (typeof response === 'string' || response.type !== 'array') return route;
  return {
    ...route,
    response: Type.Object({ data: response }),
    handle: async (...call) => `{"data":${await handle(...call)}}`,
  };
}

export const KEYED_OPERATION_ROUTES: ServiceRoute[] = [
  ...operationRoutes('/v1', 'account', runWithKey, LIVE_KEY_ROUTES),
  ...operationRoutes('/v1/account', 'manage', runWithKey, ACCOUNT_ROUTES).map(withListInData),
  ...operationRoutes('/v1/admin', 'admin', runWithKey, ADMIN_ROUTES),
];
