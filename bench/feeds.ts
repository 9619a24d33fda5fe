import { once } from 'node:events';
import { createReadStream, createWriteStream, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { scratch } from './harness.js';
import { nameAt } from './names.js';
import { measure, Reefbell } from './reefbell.js';
import { against, figure, report } from './report.js';

const COUNT = 1_000_000;
/** Spread evenly, which is the worst case: each lies in another chunk. */
const CHANGED = 100;

const SHAPES: Record<string, [head: string, row: (name: string, index: number) => string, tail: string]> = {
  domains: ['', (name) => `${name}\n`, ''],
  csv: [
    'id,dateadded,url,threat\n',
    (name, index) => `"${index}","2026-01-02 03:04:05","http://${name}/a.exe","malware_download"\n`,
    '',
  ],
  rpz: ['$TTL 30\n@ SOA ns. root. 1 2 3 4 5\n', (name) => `${name} CNAME .\n*.${name} CNAME .\n`, ''],
  json: [
    '{',
    (name, index) =>
      `${index ? ',' : ''}"${index}":[{"ioc_value":"${name}","ioc_type":"domain","confidence_level":90}]`,
    '}',
  ],
  misp: [
    '{"Event":{"Attribute":[',
    (name, index) => `${index ? ',' : ''}{"type":"domain","to_ids":true,"value":"${name}"}`,
    ']}}',
  ],
  stix: [
    '{"type":"bundle","id":"bundle--1","objects":[',
    (name, index) =>
      `${index ? ',' : ''}{"type":"indicator","id":"indicator--${index}","pattern":"[domain-name:value='${name}']"}`,
    ']}',
  ],
};

function* textOf([head, row, tail]: (typeof SHAPES)[string], changed: number = 0): Generator<string> {
  const name = (index: number): string => nameAt(index, changed > 0 && index % (COUNT / changed) === 0 ? 'new' : '');
  yield head;
  for (let start = 0; start < COUNT; start += 1000) {
    yield Array.from({ length: 1000 }, (_, offset) => row(name(start + offset), start + offset)).join('');
  }
  yield tail;
}

/** A million-name feed from a server that offers no ETag, so that every pull downloads it all. */
export async function feeds(): Promise<void> {
  const file = join(scratch, 'feed');
  let banner = '';
  const server = createServer((_, response) => {
    response.write(banner);
    createReadStream(file).pipe(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  for (const [format, shape] of Object.entries(SHAPES)) {
    await pipeline(textOf(shape), createWriteStream(file));
    const store = await Reefbell.empty();
    await store.command(
      'feeds',
      'add',
      'f',
      `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
      '--type',
      'malware',
    );
    const pull = () => measure(['feeds', 'pull', 'f', ...store.flags]);
    const first = await pull();
    report(`${format}: the first pull`, `${figure(first.seconds)} s`);
    against('  peak memory', first.memory, 'at most', 400, ' MB');
    if (format === 'domains') {
      against('  again, unchanged, as a share of that', (await pull()).seconds / first.seconds, 'at most', 1 / 3);
      banner = '# Updated just now\n';
      against('  again, with only a comment changed', (await pull()).seconds / first.seconds, 'at most', 1 / 3);
      banner = '';
    }
    await pipeline(textOf(shape, CHANGED), createWriteStream(file));
    const next = await pull();
    against(
      `  with ${CHANGED} names replaced, as a share of the first`,
      next.seconds / first.seconds,
      'at most',
      1 / 5,
    );
    against('  peak memory then', next.memory, 'at most', 400, ' MB');
    rmSync(store.location.data, { recursive: true });
  }
  server.close();
}
