// The operations over HTTP: the same for an admin key and for the console.

import { createWriteStream } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import type { ServerResponse } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { type TObject, Type } from '@sinclair/typebox';
import { OPERATION_SCHEMAS, type OperationName } from '../../contract/admin/index.js';
import { OPERATION_ROUTES, OWN_ROUTES, routeOf, UPLOADS } from '../../contract/admin/routes.js';
import { NoQuery } from '../../contract/common.js';
import { Abandoned } from '../../core/failure.js';
import { hasRole } from '../../core/principal.js';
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

/** These read a bounded amount, or give way as they go. All others run on the worker. */
const LIGHT: readonly OperationName[] = [
  'overview',
  'threats',
  'log',
  'appeals list',
  'feeds list',
  'feeds catalogue',
  'sensors list',
  'watch list',
  'policy show',
  'invitations list',
  'keys create',
  'keys rename',
  'keys rotate',
  'keys revoke',
  'sensors add',
  'sensors rotate',
  ...(Object.keys(OWN_ROUTES) as OperationName[]),
];

export function operationRoutes(
  prefix: string,
  access: Access,
  answer: (name: OperationName, call: Call<object>, services: Services) => Promise<Reply>,
  operations: object = OPERATION_ROUTES,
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
      description: `The operation \`${name}\`.`,
      params: Object.fromEntries(inPath.map((field) => [field, input.properties[field]?.description ?? ''])),
      query: hasJsonBody ? NoQuery : rest,
      body: hasJsonBody ? rest : UPLOADS.includes(name) ? 'application/octet-stream' : undefined,
      response: output,
      handle: (call, services) => answer(name, call, services),
    };
  });
}

export type Caller = Pick<OperationOrder, 'principal' | 'actor'>;

/** Runs an operation for a caller, on this thread if it is light. It stops early if the response is closed. */
export function performFor(
  services: Services,
  response: ServerResponse,
  order: OperationOrder,
  file?: string,
): Promise<unknown> {
  const { ingest, background, isDemo, catalogueMirror, feedTimeout } = services;
  const whole = { ...order, circumstances: { isDemo, url: services.ownUrl(), catalogueMirror, feedTimeout, file } };
  const isOneAccountsKeys = order.name === 'keys list' && !hasRole(order.principal, 'admin');
  if (!LIGHT.includes(order.name) && !isOneAccountsKeys) {
    // The answer comes when the work is done, however long the connection is silent until then.
    response.setTimeout(0);
    return background.run('perform', whole).finally(() => showProtection(services));
  }
  const gone = new AbortController();
  const abort = (): void => gone.abort();
  response.once('close', abort);
  return perform(ingest, whole, { signal: gone.signal })
    .catch((error: unknown) => Promise.reject(gone.signal.aborted ? new Abandoned() : error))
    .finally(() => response.off('close', abort));
}

export async function runOperation(
  name: OperationName,
  { request, response, query, params }: Call<object>,
  services: Services,
  caller: Caller,
): Promise<string> {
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

/** Protected ranges can take seconds to sort. Only a long operation changes them, so only such a one waits for that. */
async function showProtection({ live }: Services): Promise<void> {
  await live.showWrites();
  await live.replica.tablesBuilt().catch(() => undefined);
}

function runWithKey(name: OperationName, call: Call<object>, services: Services): Promise<string> {
  const { principal, credential } = call;
  return runOperation(name, call, services, { principal, actor: `${principal.person?.email} (${credential?.id})` });
}

export const ADMIN_ROUTES: ServiceRoute[] = operationRoutes('/v1/admin', 'admin', runWithKey);
export const ACCOUNT_ROUTES: ServiceRoute[] = operationRoutes('/v1', 'account', runWithKey, OWN_ROUTES);
