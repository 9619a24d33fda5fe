import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { Client } from '../../src/client/index.js';
import { openingOf, WRITERS } from '../../src/formats/writers/lists.js';
import { Sync } from '../../src/sync/sync.js';
import { tempDir } from '../support/temp.js';
import { web } from '../support/web.js';

/** A stand-in for the service, with one list and its log, which counts what it is asked and can be made to misbehave. */
export async function standIn(format = 'domains') {
  const log = [];
  const streams = new Set();
  const frame = ({ action, cursor, threat }) =>
    `${action === 'added' ? '' : `event: ${action}\n`}id: ${cursor}\ndata: ${JSON.stringify(threat)}\n\n`;
  const after = (request) => Number(new URL(request.url, 'http://localhost').searchParams.get('after') ?? log.length);
  const service = {
    names: new Set(),
    serial: 1000,
    asked: { downloads: 0, lists: 0, changes: 0, streams: 0 },
    /** By the last part of a path: a status to answer with, or a function that answers. */
    faults: {},
    streams,
    text: () =>
      openingOf(format, service.serial) +
      [...service.names].map((name) => WRITERS[format].line(name, 'malware')).join(''),
    change(action, domain) {
      service.names[action === 'added' ? 'add' : 'delete'](domain);
      log.push({ action, cursor: `${log.length + 1}`, threat: { domain, type: 'malware', confidence: 0.9 } });
      for (const stream of streams) stream.write(frame(log.at(-1)));
    },
    /** The answer for the list as it is now, to be given later. */
    snapshot() {
      const [text, cursor, etag] = [service.text(), log.length, `"${log.length} ${service.names.size}"`];
      return (response, request) => {
        const isSame = request.headers['if-none-match'] === etag;
        if (!isSame && request.method === 'GET') service.asked.downloads++;
        response
          .writeHead(isSame ? 304 : 200, { etag, 'x-reefbell-cursor': cursor, 'x-reefbell-size': text.length })
          .end(text);
      };
    },
  };
  const routes = {
    [format]: ['lists', (response, request) => service.snapshot()(response, request)],
    changes: [
      'changes',
      (response, request) =>
        response.end(JSON.stringify({ data: log.slice(after(request)), next: `${log.length}`, more: false })),
    ],
    feed: [
      'streams',
      (response, request) => {
        response.writeHead(200, { 'content-type': 'text/event-stream' });
        response.write(`id: ${after(request)}\n\n${log.slice(after(request)).map(frame).join('')}`);
        streams.add(response.on('close', () => streams.delete(response)));
      },
    ],
  };
  const pageAt = (_pages, url) => (response, request) => {
    const name = url.split('?')[0].split('/').at(-1);
    const [counter, usual] = routes[name];
    service.asked[counter]++;
    const answer = service.faults[name] ?? usual;
    if (typeof answer === 'number') response.writeHead(answer).end();
    else answer(response, request);
  };
  return Object.assign(service, { url: (await web(new Proxy({}, { get: pageAt }))).url });
}

/** Runs `sync` in this process, on a monotonic clock that can also be moved on. */
export function syncing(server, { key = 'sk_live_x', output = join(tempDir(), 'list'), ...options } = {}) {
  const stopping = new AbortController();
  const said = [];
  let skipped = -performance.now();
  const sync = new Sync({
    client: new Client({ server, key }),
    format: 'domains',
    filter: {},
    output,
    reloadInterval: 0,
    pollInterval: 100,
    checkInterval: 3_600_000,
    mayFollow: true,
    say: (message) => said.push(message),
    monotonic: () => performance.now() + skipped,
    signal: stopping.signal,
    ...options,
  });
  const running = sync.run();
  const stop = () => {
    stopping.abort();
    return running;
  };
  onTestFinished(stop);
  return {
    sync,
    output,
    said,
    stop,
    text: () => (existsSync(output) ? readFileSync(output, 'utf8') : undefined),
    pass(time) {
      skipped += time;
    },
  };
}
