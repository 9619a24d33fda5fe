import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { buildSync } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../harness/ports.js';
import { ApiError, Client, ConnectionError } from '../../src/client/index.js';
import { SECOND } from '../../src/core/time.js';
import { launch, reefbell } from '../support/command.js';
import { recipe } from '../support/docs.js';
import { lacksProgram } from '../support/needs.js';
import { nginx } from '../support/nginx.js';
import { service } from '../support/service.js';
import { names, tempDir, tempFile } from '../support/temp.js';
import { web } from '../support/web.js';
import { eventually } from '../support/world.js';

function follow(client) {
  const stopping = new AbortController();
  const seen = { domains: [], opened: 0, retries: [] };
  const options = {
    signal: stopping.signal,
    onOpen: () => seen.opened++,
    onRetry: (error, wait) => seen.retries.push([error?.status, wait]),
  };
  const done = (async () => {
    for await (const { threat } of client.stream(options)) seen.domains.push(threat.domain);
  })();
  onTestFinished(() => stopping.abort());
  return Object.assign(seen, { done });
}

test('its import graph has nothing but itself and the table of routes', () => {
  const { metafile } = buildSync({
    entryPoints: ['dist/client/index.js'],
    bundle: true,
    write: false,
    metafile: true,
    platform: 'browser',
  });
  expect(Object.keys(metafile.inputs).filter((path) => !path.startsWith('dist/client/'))).toEqual([
    'dist/contract/admin/routes.js',
  ]);
});

test('it reads every endpoint, pages by itself, and throws typed errors', async () => {
  const { add, url, operator, pass } = await service();
  const client = new Client({ server: url(), key: operator });
  const { cursor } = await client.blocklist();
  await add(names(250));
  pass(SECOND);
  await eventually(async () => (await client.blocklist()).domains.length).toBe(250);

  const paged = [];
  for await (const { domain } of client.allRecent()) if (paged.push(domain) === 50) await add(['late.test']);
  expect(paged.sort()).toEqual(names(250).sort());
  const changes = [];
  for await (const { action } of client.allChanges(cursor)) changes.push(action);
  expect(changes).toEqual(Array(251).fill('added'));
  expect(await client.stats('1h')).toMatchObject({ total_threats: 251 });
  expect(await client.lookup(['late.test', '2001:db8::1'])).toEqual([
    await client.domain('late.test'),
    await client.ip('2001:db8::1'),
  ]);
  const list = await client.list('adblock', { type: ['malware'], limit: 1 });
  expect(list.text).toContain('||late.test^');
  expect(await client.listIfChanged('adblock', list.etag, { type: ['malware'], limit: 1 })).toBeUndefined();

  await expect(client.recent({ limit: 0 })).rejects.toMatchObject({ constructor: ApiError, status: 400 });
  await expect(follow(new Client({ server: url() })).done).rejects.toMatchObject({ status: 401 });
  await expect(new Client({ server: `http://127.0.0.1:${await freePort()}` }).ready()).rejects.toBeInstanceOf(
    ConnectionError,
  );
});

test('the stream waits as long as a 429 asks, and ignores half an event', async () => {
  const sse = { 'content-type': 'text/event-stream' };
  const { url } = await web({
    '/v1/threats/feed': (response) => response.writeHead(200, sse).end('id: a-1\n\nid: a-2\ndata: {"domain":"ha'),
    '/v1/threats/feed?after=a-1': (response) => response.writeHead(429, { 'retry-after': '90' }).end(),
  });
  const seen = follow(new Client({ server: url }));
  await eventually(() => seen.retries[1]).toEqual([429, 90_000]);
  expect(seen.domains).toEqual([]);
});

test.skipIf(lacksProgram('nginx'))(
  'through nginx, the stream misses and repeats nothing while the server is killed',
  async () => {
    const cli = reefbell();
    const port = ['--port', `${await freePort()}`];
    const first = await cli.serve(port);
    const client = new Client({ server: await nginx(first.url), key: first.key });
    const seen = follow(client);
    const add = (name) => cli.json('import', tempFile(name), '--type', 'malware');
    await eventually(() => seen.opened).toBe(1);

    first.child.kill('SIGKILL');
    await add('away.test');
    await eventually(() => seen.retries.map(([status]) => status)).toContain(502);
    await cli.serve(port);
    await eventually(() => seen.opened).toBe(2);
    await add('back.test');
    await eventually(() => seen.domains).toEqual(['away.test', 'back.test']);
    await eventually(async () => (await client.blocklist()).domains).toEqual(seen.domains);
  },
);

test.skipIf(['curl', 'python3'].some(lacksProgram))(
  "the docs' three programs follow the stream, and the Node one passes the type checker",
  async () => {
    const { url, test_key } = await reefbell().serve();
    const cwd = tempDir();
    mkdirSync(join(cwd, 'node_modules'));
    symlinkSync(resolve('.'), join(cwd, 'node_modules/reefbell'));
    writeFileSync(join(cwd, 'example.mjs'), recipe('Node and browsers', 'js', url));
    const options = { cwd, env: { KEY: test_key } };
    const programs = [
      launch('sh', ['-c', `exec ${recipe('curl', 'sh', url)}`], options),
      launch(process.execPath, ['example.mjs'], options),
      launch('python3', ['-c', recipe('Python', 'python', url)], options),
    ];
    const strict = [
      '--noEmit',
      '--strict',
      '--allowJs',
      '--checkJs',
      '--skipLibCheck',
      '--module',
      'nodenext',
      '--target',
      'es2022',
      '--types',
      'node',
    ];
    execFileSync('node_modules/.bin/tsc', [...strict, '--typeRoots', 'node_modules/@types', join(cwd, 'example.mjs')], {
      stdio: 'inherit',
    });
    for (const program of programs) await eventually(() => program.stdout).toMatch(/-\w+\.(?:test|example)/);
  },
);
