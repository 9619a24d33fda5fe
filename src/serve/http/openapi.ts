import type { TSchema } from '@sinclair/typebox';
import { ErrorBody } from '../../contract/common.js';
import { groupBy } from '../../core/collections.js';
import { type Access, isList } from './access.js';
import type { ServiceRoute } from './route.js';

export const WHO_MAY_CALL: Record<Access, string> = {
  open: 'Anyone; not counted',
  anyone: 'Anyone',
  list: 'Anyone; list quota',
  'paid list': "Pro, Enterprise, a test key, or such an account's list token; list quota",
  bouncer: "A paid account's list token, as X-Api-Key; bouncer quota",
  paid: 'Pro, Enterprise or a test key',
  stream: 'Pro, Enterprise or a test key',
  sharing: "Pro, Enterprise or a test key, also as Basic's password; sharing quota",
  key: 'A key, on any plan',
  follower: 'Pro, Enterprise, a test key or an approved sensor',
  sensor: 'Sensors',
  account: 'A live key, on any plan',
  admin: "An operator's admin key",
  manage: "A person's manage key, within that person's roles",
};

const LIMIT_HEADERS = Object.fromEntries(
  Object.entries({
    'X-RateLimit-Limit': 'Requests in the window that has fewer left.',
    'X-RateLimit-Remaining': 'Requests left in it.',
    'X-RateLimit-Reset': 'When it ends, in Unix seconds.',
  }).map(([name, description]) => [name, { description, schema: { type: 'integer' } }]),
);

export function templateOf(route: ServiceRoute): string {
  return route.path.replace(/:(\w+)/g, '{$1}');
}

/** Describes the API as OpenAPI 3.1, from the same routes and schemas that serve requests. */
export function openApiDocument(routes: readonly ServiceRoute[], version: string, url: string = '/'): object {
  return {
    openapi: '3.1.0',
    info: { title: 'Reefbell', version, license: { name: 'MIT', identifier: 'MIT' } },
    servers: [{ url }],
    components: { securitySchemes: { key: { type: 'http', scheme: 'bearer' } } },
    paths: Object.fromEntries(
      [...groupBy(routes, templateOf)].map(([path, own]) => [
        path,
        Object.fromEntries(own.map((route) => [route.method.toLowerCase(), operationOf(route)])),
      ]),
    ),
  };
}

function operationOf(route: ServiceRoute): object {
  const { access, query, response } = route;
  const keyless = access === 'anyone' || access === 'list';
  const headers = access === 'open' ? undefined : LIMIT_HEADERS;
  const error = (description: string): object => ({ description, headers, content: contentOf(ErrorBody) });
  return {
    operationId: `${route.method.toLowerCase()}${templateOf(route).replace(/\W+(\w?)/g, (_, letter: string) => letter.toUpperCase())}`,
    summary: route.summary,
    description: route.description,
    security: access === 'open' ? [] : keyless ? [{}, { key: [] }] : [{ key: [] }],
    parameters: [
      ...Object.entries(route.params ?? {}).map(([name, description]) => ({
        name,
        in: 'path',
        required: true,
        description,
        schema: { type: 'string' },
      })),
      ...Object.entries(query.properties).map(([name, schema]) => ({
        name,
        in: 'query',
        required: Boolean(query.required?.includes(name)) && schema.default === undefined,
        description: schema.description,
        schema,
      })),
    ],
    requestBody: route.body && { required: true, content: contentOf(route.body) },
    responses: {
      200: { description: route.summary, headers, content: contentOf(response) },
      ...(isList(access) && { 304: { description: 'The list has not changed.', headers } }),
      ...(access !== 'open' && {
        400: error('A bad or repeated parameter.'),
        401: error('The key is missing, unknown, revoked or expired.'),
        ...(!keyless && { 403: error('The plan lacks this endpoint.') }),
        429: error('A limit is used up. Retry-After says for how long.'),
      }),
      default: error('Any other error.'),
    },
  };
}

function contentOf(response: TSchema | string): object {
  return typeof response === 'string'
    ? { [response]: { schema: { type: 'string' } } }
    : { 'application/json': { schema: response } };
}
