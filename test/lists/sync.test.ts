import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { reefbell } from '../support/command.js';
import { tempDir, tempFile } from '../support/temp.js';
import { web } from '../support/web.js';
import { eventually } from '../support/world.js';

const list =
  (text, size = text.length) =>
  (response) =>
    response.writeHead(200, { etag: `"${size}"`, 'x-reefbell-cursor': '0-1', 'x-reefbell-size': size }).end(text);

test('it keeps the last good list through every kind of bad answer, and tries a failed reload again', async () => {
  const { url, pages } = await web({ '/v1/lists/domains': list('a.test\n') });
  const dir = tempDir();
  const [output, reloads] = [join(dir, 'list'), join(dir, 'reloads')];
  const reload = `echo >> ${reloads}; test $(wc -l < ${reloads}) -gt 1`;
  const sync = reefbell().start([
    'sync',
    '--server',
    url,
    '--format',
    'domains',
    '--output',
    output,
    '--reload',
    reload,
    '--poll-interval',
    '0.1s',
  ]);
  await eventually(() => sync.stderr).toMatch(/reload command failed.*\nIt works again/);
  expect(statSync(output).mode & 0o777).toBe(0o644);

  const faults = [
    [list('b.test\n', 14), /cut off/],
    ['<html>Sign in to this network</html>', /not Reefbell/],
    [(response) => response.writeHead(502).end(), /502/],
  ];
  for (const [page, message] of faults) {
    pages['/v1/lists/domains'] = page;
    await eventually(() => sync.stderr).toMatch(message);
    expect(readFileSync(output, 'utf8')).toBe('a.test\n');
  }
  pages['/v1/lists/domains'] = list('b.test\nc.test\n');
  await eventually(() => readFileSync(reloads, 'utf8')).toBe('\n\n\n');
  expect(readFileSync(output, 'utf8')).toBe('b.test\nc.test\n');
  sync.child.kill('SIGTERM');
  expect(await sync.exit).toBe(0);
});

test('a wrong key or path ends it at once, with the cause', async () => {
  const cli = reefbell();
  const { url, key } = await cli.serve();
  const sync = ['sync', '--server', url, '--format', 'rpz', '--output'];
  expect((await cli.run([...sync, join(tempDir(), 'zone'), '--key', 'lt_wrong'])).stderr).toMatch(
    /^error: .*unknown.*--key/,
  );
  expect(await cli.refusal([...sync, join(tempDir(), 'no/zone'), '--key', key])).toMatch(/no such file/);
});

test('with --once it makes up for a reload that failed, and keeps a copy of a file that was not ours', async () => {
  const { url } = await web({ '/v1/lists/domains': list('a.test\n') });
  const output = tempFile('127.0.0.1 localhost\n', 'hosts');
  const once = (reload) =>
    reefbell().run(['sync', '--server', url, '--format', 'domains', '--output', output, '--once', '--reload', reload]);
  expect((await once('false')).code).toBe(1);
  expect(readFileSync(join(output, '../.hosts.before'), 'utf8')).toBe('127.0.0.1 localhost\n');
  expect([(await once('echo reloaded')).stderr, (await once('echo reloaded')).stderr]).toEqual(['reloaded\n', '']);
});
