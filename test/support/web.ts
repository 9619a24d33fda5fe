import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';

/** A web server on loopback. Each page is a body, or a function that answers by itself. */
export async function web(pages = {}) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request);
    const page = pages[request.url];
    if (typeof page === 'function') page(response, request);
    else response.writeHead(page === undefined ? 404 : 200).end(page);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  const { port } = server.address();
  return { url: `http://127.0.0.1:${port}`, port, pages, requests, close };
}

export const redirectTo = (location) => (response) => response.writeHead(302, { location }).end();
