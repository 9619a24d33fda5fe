import { NoQuery } from '../../../contract/common.js';
import { docsPage } from '../docs-page.js';
import { openApiDocument } from '../openapi.js';
import type { Route } from '../route.js';

const PAGE_HEADERS = ['Content-Security-Policy', "default-src 'none'; style-src 'unsafe-inline'; img-src data:"];

/** The routes that describe the others. */
export function docsRoutes(api: readonly Route[]): Route[] {
  const open = { method: 'GET', access: 'open', query: NoQuery } as const;
  const page: Route = {
    ...open,
    path: '/docs',
    summary: 'The API as a page',
    response: 'text/html',
    handle: ({ services }) => ({
      type: 'text/html; charset=utf-8',
      headers: PAGE_HEADERS,
      body: Buffer.from(docsPage(api, services.isDemo)),
    }),
  };
  const document: Route = {
    ...open,
    path: '/openapi.json',
    summary: 'The API as OpenAPI',
    response: 'application/json',
    handle: ({ services }) => JSON.stringify(openApiDocument(api, services.version, services.publicUrl)),
  };
  return [page, document];
}
