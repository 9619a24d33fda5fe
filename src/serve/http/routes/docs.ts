import { NoQuery } from '../../../contract/common.js';
import { docsPage } from '../docs-page.js';
import { openApiDocument } from '../openapi.js';
import type { Route, ServiceRoute } from '../route.js';

const PAGE_HEADERS = ['Content-Security-Policy', "default-src 'none'; style-src 'unsafe-inline'; img-src data:"];

/** The routes that serve the API's reference page and its OpenAPI document. */
export function docsRoutes(api: readonly ServiceRoute[]): Route[] {
  const open = { method: 'GET', access: 'open', query: NoQuery } as const;
  const page: Route = {
    ...open,
    path: '/docs',
    summary: 'The API as a page',
    response: 'text/html',
    handle: ({ node }) => ({
      type: 'text/html; charset=utf-8',
      headers: PAGE_HEADERS,
      body: Buffer.from(docsPage(api, node.isDemo)),
    }),
  };
  const document: Route = {
    ...open,
    path: '/openapi.json',
    summary: 'The API as OpenAPI',
    response: 'application/json',
    handle: ({ node }) => JSON.stringify(openApiDocument(api, node.version, node.publicUrl)),
  };
  return [page, document];
}
