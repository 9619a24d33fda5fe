import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { NoQuery } from '../../../contract/common.js';
import { PAGES } from '../../../contract/dashboard/pages.js';
import { DEVICE_TEST_ZONE } from '../../../core/test-names.js';
import { PACKAGE_ROOT } from '../../version.js';
import type { Answer, Route } from '../route.js';
import { acceptsGzip } from '../send-list.js';

const FILES = {
  'app.js': 'text/javascript; charset=utf-8',
  'app.css': 'text/css; charset=utf-8',
  'icon.svg': 'image/svg+xml',
};
const HTML = 'text/html; charset=utf-8';
// `connect-src` allows DEVICE_TEST_ZONE, because the device test makes the browser look up a random name there.
const POLICY = `default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self' https://*.${DEVICE_TEST_ZONE}; base-uri 'self'; form-action 'self'; frame-ancestors 'none'`;
const HEADERS = [
  'Content-Security-Policy',
  POLICY,
  'X-Content-Type-Options',
  'nosniff',
  'Referrer-Policy',
  'same-origin',
];

function built(name: string): Buffer {
  return readFileSync(new URL(`dist/web/${name}`, PACKAGE_ROOT));
}

/** Makes the route for a static file. The file is read on the first request, and then kept in memory. */
function file(path: string, type: string, read: () => Buffer): Route {
  let kept: { plain: Buffer; zipped: Buffer; tag: string } | undefined;
  return {
    method: 'GET',
    path,
    access: 'open',
    summary: 'The dashboard',
    query: NoQuery,
    response: type,
    handle({ request: { headers } }): Answer {
      if (!kept) {
        const plain = read();
        kept = { plain, zipped: gzipSync(plain), tag: `W/"${hash('sha256', plain).slice(0, 20)}"` };
      }
      const gzip = acceptsGzip(headers['accept-encoding']);
      return {
        status: headers['if-none-match'] === kept.tag ? 304 : 200,
        type,
        ownCaching: 'no-cache',
        headers: [
          ...HEADERS,
          'ETag',
          kept.tag,
          'Vary',
          'Accept-Encoding',
          ...(gzip ? ['Content-Encoding', 'gzip'] : []),
        ],
        body: gzip ? kept.zipped : kept.plain,
      };
    },
  };
}

/** The page's `<base>` is relative, so that the dashboard works under any path that a proxy gives it. */
function page(path: string): Buffer {
  const base = '../'.repeat(Math.max(0, path.split('/').length - 2)) || './';
  return Buffer.from(built('index.html').toString().replace('<base href="./">', `<base href="${base}">`));
}

/**
 * Answers an unknown path with the dashboard, which shows its own error or accepts a path with an extra final slash.
 */
export function missingPage(path: string): Answer {
  return { status: 404, type: HTML, ownCaching: 'no-cache', headers: HEADERS, body: page(path) };
}

export const FILE_ROUTES: Route[] = [
  ...PAGES.map((path) => file(path, HTML, () => page(path))),
  ...Object.entries(FILES).map(([name, type]) => file(`/assets/${name}`, type, () => built(name))),
];
