import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../harness/ports.js';
import { launch, reefbell } from '../support/command.js';
import { lacksNamespaces } from '../support/needs.js';
import { tempDir, tempFile } from '../support/temp.js';
import { eventually } from '../support/world.js';
import { a, ask, cname, OPEN, outcomeOf, upstream } from './support.js';

const RECORDS = {
  '7.0.0.127.in-addr.arpa': [{ type: 'PTR', name: '7.0.0.127.in-addr.arpa', data: 'laptop.lan' }],
  'alias.test': [cname('alias.test', 'bad.test'), a('bad.test')],
  'by-address.test': [a('by-address.test', '198.51.100.1')],
  'ours.test': [a('ours.test', '198.51.100.1')],
};

/** A customer's site. All that its sensor sends to the server passes through `sent`. */
async function site(...addFlags) {
  const [cli, source, port, serverPort] = [reefbell(), await upstream(RECORDS), await freePort(), await freePort()];
  await cli.json('keys', 'create', '--email', 'ann@example.org', '--plan', 'pro');
  const profile = await cli.json('profiles', 'add', 'office', '--email', 'ann@example.org');
  const sensor = await cli.json(
    'sensors',
    'add',
    'office',
    '--email',
    'ann@example.org',
    '--profile',
    profile.id,
    ...addFlags,
  );
  const tap = createServer((socket) => {
    const onward = connect(serverPort, '127.0.0.1').on('error', () => socket.destroy());
    socket.on('error', () => onward.destroy()).on('data', (data) => Object.assign(self, { sent: self.sent + data }));
    socket.pipe(onward).pipe(socket);
  });
  await once(tap.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void tap.close());
  const self = {
    ...{ cli, profile, sensor, port, sent: '', state: tempDir() },
    serve: () => cli.serve(['--port', `${serverPort}`]),
    list: (lines, type = 'botnet') => cli.json('import', tempFile(lines.join('\n')), '--type', type),
    args: () => [
      ...[
        'sensor',
        '--server',
        `http://127.0.0.1:${tap.address().port}`,
        '--token',
        sensor.token,
        '--state',
        self.state,
      ],
      ...['--filter', `127.0.0.1:${port}`, '--upstream', source.address],
    ],
    async start(...flags) {
      const running = cli.start([...self.args(), ...flags]);
      await eventually(() => running.stderr).toContain('Filtering DNS on');
      return Object.assign(running, { kill: () => running.child.kill('SIGKILL') && running.exit });
    },
    outcome: async (name, from = '127.0.0.7') => outcomeOf(await ask(port, name, { from })),
    alerts: async () => (await cli.json('alerts', 'list')).data,
  };
  return self;
}

test('a site follows its profile, raises alerts, and keeps its ordinary lookups and its devices to itself', async () => {
  const at = await site();
  const { cli, profile, outcome } = at;
  const server = await at.serve();
  await cli.json('protect', tempFile('ours.test'));
  await at.start();
  for (const name of ['ordinary.test', 'later.test']) expect(await outcome(name)).toBe(OPEN);
  await at.list(['bad.test', 'later.test', '198.51.100.1']);
  await eventually(() => outcome('by-address.test')).toBe('blocked');
  expect([await outcome('x.bad.test'), await outcome('alias.test'), await outcome('ours.test')]).toEqual([
    'blocked',
    'blocked',
    '198.51.100.1',
  ]);
  const { text } = (await ask(at.port, 'bad.test')).error;
  expect(text).toMatch(/^Listed as botnet: http/);
  const page = await fetch(`${server.url}/app/blocked${new URL(text.split(' ').at(-1)).search}`);
  expect(await page.json()).toMatchObject({ why: 'it is listed as botnet' });

  await eventually(async () => (await at.alerts()).map(({ domain, devices }) => [domain, devices]).sort()).toEqual([
    [null, []],
    ['bad.test', []],
    ['later.test', []],
  ]);
  expect(await cli.json('hits', '--state', at.state, 'by-address.test')).toMatchObject([
    { client: '127.0.0.7', host: 'laptop.lan' },
  ]);
  expect((await cli.json('profiles', 'activity', profile.id)).blocked).toMatchObject([
    { domain: 'bad.test', device: null },
  ]);
  expect(at.sent).toContain('bad.test');
  expect(at.sent).not.toMatch(/ordinary|by-address|alias|x\.bad|laptop|127\.0\.0\.7/);

  await cli.json('profiles', 'allow', profile.id, 'bad.test');
  await cli.json('allow', 'by-address.test');
  await cli.json('profiles', 'block', profile.id, 'ordinary.test');
  await eventually(() =>
    Promise.all(['bad.test', 'by-address.test', 'ordinary.test'].map((name) => outcome(name))),
  ).toEqual([OPEN, '198.51.100.1', 'blocked']);
  await cli.json('profiles', 'set', profile.id, '--type', 'phishing', '--history', '0');
  await eventually(() => outcome('later.test')).toBe(OPEN);
  await eventually(() => cli.json('hits', '--state', at.state)).toEqual([]);
});

test("a paying customer's sensor blocks before it is approved, and its alerts wait for the approval", async () => {
  const at = await site('--pending');
  await at.serve();
  await at.list(['bad.test']);
  const running = await at.start('--share-clients');
  expect(await at.outcome('bad.test')).toBe('blocked');
  await eventually(() => at.cli.json('hits', '--state', at.state)).toHaveLength(1);
  await running.kill();
  await at.cli.json('sensors', 'approve', at.sensor.id);
  await at.start('--share-clients');
  await eventually(at.alerts).toMatchObject([
    { outcome: 'blocked', devices: [{ address: '127.0.0.7', name: 'laptop.lan' }] },
  ]);
});

test('with the server away, a killed sensor comes back with every block that it had, and never answers without a list', async () => {
  const at = await site();
  let server = await at.serve();
  let running = await at.start();
  await at.list(['bad.test', '198.51.100.1']);
  await at.cli.json('profiles', 'block', at.profile.id, 'own.test');
  const outcomes = () =>
    Promise.all(['bad.test', 'by-address.test', 'own.test', 'fine.test'].map((name) => at.outcome(name)));
  await eventually(outcomes).toEqual(['blocked', 'blocked', 'blocked', OPEN]);
  await server.stop();
  await running.kill();
  running = await at.start();
  expect(await outcomes()).toEqual(['blocked', 'blocked', 'blocked', OPEN]);

  await running.kill();
  writeFileSync(join(at.state, 'list-2.bin'), 'damaged');
  running = await at.start();
  expect(await ask(at.port, 'bad.test')).toMatchObject({ rcode: 'SERVFAIL', error: { code: 14 } });
  server = await at.serve();
  await eventually(outcomes).toEqual(['blocked', 'blocked', 'blocked', OPEN]);

  await at.cli.json('sensors', 'revoke', at.sensor.id);
  await eventually(() => running.stderr).toContain('The resolver goes on with the list that it has');
  expect(await outcomes()).toEqual(['blocked', 'blocked', 'blocked', OPEN]);
  await at.outcome('bad.test', '127.0.0.99');
  await eventually(async () => (await at.cli.json('hits', '--state', at.state)).map(({ client }) => client)).toContain(
    '127.0.0.99',
  );
});

test('a locked history stops neither answers nor new blocks, and alerts go on afterwards', async () => {
  const at = await site();
  await at.serve();
  const running = await at.start();
  await at.list(['first.test']);
  await eventually(() => at.outcome('first.test')).toBe('blocked');
  await eventually(at.alerts).not.toEqual([]);
  const locker = new Database(join(at.state, 'history.db'));
  locker.exec('begin exclusive');
  await at.outcome('first.test');
  await eventually(() => running.stderr).toMatch(/history.db can't be used.*The resolver goes on answering/);
  await at.list(['bad.test']);
  await eventually(() => at.outcome('bad.test')).toBe('blocked');
  locker.close();
  await eventually(
    async () => (await at.outcome('bad.test')) && (await at.alerts()).map(({ domain }) => domain),
  ).toContain('bad.test');
});

test.skipIf(lacksNamespaces())('on a full disk the sensor answers, follows the list, and starts again', async () => {
  const at = await site();
  await at.serve();
  await at.list(['first.test']);
  const { pid } = launch('unshare', [
    '--mount',
    'sh',
    '-c',
    `mount -t tmpfs -o size=2m tmpfs ${at.state} && exec sleep 600`,
  ]).child;
  const inside = (...command) => ['nsenter', ['--target', `${pid}`, '--mount', `--wd=${process.cwd()}`, ...command]];
  await eventually(() => execFileSync(...inside('stat', '-f', '-c', '%T %b', at.state)).toString()).toBe('tmpfs 512\n');
  const fill = () => launch(...inside('sh', '-c', `cat /dev/zero >> ${at.state}/filler`)).exit;
  const start = () => launch(...inside(process.execPath, 'bin/reefbell.js', ...at.args()));
  const running = start();
  await eventually(() => at.outcome('first.test')).toBe('blocked');
  await fill();
  await at.list(['bad.test']);
  await eventually(() => at.outcome('bad.test')).toBe('blocked');
  await eventually(async () => (await fill()) && (await at.outcome('bad.test')) && running.stderr).toMatch(
    /disk is full.*The resolver goes on/,
  );
  running.child.kill('SIGKILL');
  await running.exit;
  await launch(...inside('rm', join(at.state, 'lock'))).exit.then(fill);
  start();
  await eventually(() => Promise.all([at.outcome('bad.test'), at.outcome('fine.test')])).toEqual(['blocked', OPEN]);
});
