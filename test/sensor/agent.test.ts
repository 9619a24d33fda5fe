import { appendFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { runSensor } from '../../src/sensor/run.js';
import { reefbell } from '../support/command.js';
import { dnsmasq } from '../support/dns.js';
import { QUIET } from '../support/logs.js';
import { corpus, lacksCorpus, lacksProgram } from '../support/needs.js';
import { call } from '../support/service.js';
import { tempDir, tempFile } from '../support/temp.js';
import { web } from '../support/web.js';
import { eventually } from '../support/world.js';

const BLOCK = 'Mar  4 09:15:02 dnsmasq[1]: config bad.test is NXDOMAIN\n';

async function network(serveArgs = []) {
  const cli = reefbell();
  await cli.json('import', tempFile('bad.test'), '--type', 'malware');
  const server = await cli.serve(serveArgs);
  const { token } = await cli.json('sensors', 'add', 'site');
  const state = tempDir();
  const read = async (path) => (await call(server.url + path, server.key)).body;
  return {
    ...cli,
    server,
    state,
    token,
    read,
    sensor: ['sensor', '--server', server.url, '--token', token, '--state', state],
    blocked: async () => (await read('/v1/threats/domain/bad.test')).threat.blocked_by,
  };
}

test.skipIf(lacksProgram('dnsmasq'))('blocked_by rises by exactly the queries that a real dnsmasq blocks', async () => {
  const { start, sensor, server, blocked, read } = await network(['--private']);
  const log = join(tempDir(), 'dnsmasq.log');
  start([...sensor, log]);
  const list = (await call(`${server.url}/blocklist.txt`, server.key)).text.trim().split('\n');
  const { ask } = await dnsmasq(
    '--log-queries',
    `--log-facility=${log}`,
    ...[...list, 'ad.test'].map((name) => `--server=/${name}/`),
  );
  for (let count = 0; count < 6; count++) {
    expect([
      await ask('bad.test'),
      await ask(`x${count}.bad.test`),
      await ask('ad.test'),
      await ask('good.test'),
    ]).toEqual(['ENOTFOUND', 'ENOTFOUND', 'ENOTFOUND', '192.0.2.1']);
  }
  await eventually(blocked).toBe(12);
  await eventually(() => read('/v1/threats/stats')).toMatchObject({ blocked_requests: 12 });
});

test('nothing is lost or repeated across kills of the sensor and an outage of the server', async () => {
  const { start, run, sensor, server, serve, blocked, state } = await network();
  const log = tempFile(BLOCK, 'dns.log');
  let written = 1;
  async function killWhileWriting(delay) {
    const agent = start([...sensor, log]);
    for (let waited = 0; waited < delay; waited += 20, written += 7) {
      appendFileSync(log, BLOCK.repeat(7));
      await sleep(20);
    }
    agent.child.kill('SIGKILL');
    await agent.exit;
  }
  for (const delay of [700, 850, 1000, 1150, 1300]) await killWhileWriting(delay);
  expect((await run([...sensor, '--once', log])).code).toBe(0);
  expect(await blocked()).toBe(written);

  server.child.kill('SIGKILL');
  await server.exit;
  await killWhileWriting(900);
  expect(await run([...sensor, '--once', log])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^Keeping a history .* never clients' addresses.\nerror: No answer from.*kept/),
  });
  expect(readdirSync(join(state, 'spool'))).not.toEqual([]);
  await serve(['--port', new URL(server.url).port]);
  for (const _ of [1, 2]) expect((await run([...sensor, '--once', log])).code).toBe(0);
  expect(await blocked()).toBe(written);
});

test('a wrong token, address or path is one sentence, and a dry run sends nothing', async () => {
  const { refusal, run, sensor, blocked, state } = await network();
  const log = tempFile(BLOCK);
  expect(await refusal([...sensor, '--token', 'sn_wrong', log])).toMatch(/refused the token/);
  expect(await refusal([...sensor, '--server', (await web()).url, log])).toMatch(/check --server/);
  expect(await refusal([...sensor, '--once', 'missing.log'])).toMatch(/no file missing.log/);
  const { stdout } = await run([...sensor, '--dry-run'], { input: BLOCK });
  expect(JSON.parse(stdout)).toMatchObject({ blocks: [{ domain: 'bad.test', count: 1 }] });
  expect(await blocked()).toBe(0);
  writeFileSync(join(state, 'state.json'), '{');
  expect(await refusal([...sensor, log])).toMatch(/state.json is damaged/);
});

test('the operator can tell a silent sensor from one that reads or understands nothing', async () => {
  const { json, run, sensor } = await network();
  const log = tempFile('');
  const health = async () => (await json('sensors', 'list'))[0].health;
  expect(await health()).toBe('silent');
  for (const [line, expected] of [
    ['', 'reads no lines'],
    ['hello\n', 'understands no lines'],
    [BLOCK, 'fine'],
  ]) {
    appendFileSync(log, line);
    await run([...sensor, '--once', log]);
    expect(await health()).toBe(expected);
  }
});

test('a refused batch is set aside and blocks nothing, and a full spool pauses reading without loss', async () => {
  const statuses = [503, 400];
  const received = [];
  const server = await web({
    '/v1/sensor/health': '{"approved":true}',
    '/v1/sensor/list?times=true&types=true': (response) => response.writeHead(403).end(),
    '/v1/reports': async (response, request) => {
      const batch = JSON.parse(Buffer.concat(await request.toArray()));
      const status = statuses.shift() ?? 200;
      if (status === 200) received.push(...batch.reports);
      response.writeHead(status).end('{"accepted":1,"rejected":[]}');
    },
  });
  const login = (index) =>
    JSON.stringify({
      eventid: 'cowrie.login.failed',
      src_ip: `2001:db8::${index.toString(16)}`,
      message: 'x'.repeat(900),
    });
  const log = tempFile(Array.from({ length: 5000 }, (_, index) => `${login(index + 1)}\n`).join(''));
  const said = [];
  const state = tempDir();
  const stopping = new AbortController();
  const running = runSensor({
    ...QUIET,
    once: false,
    signal: stopping.signal,
    input: [log],
    server: server.url,
    token: 'sn_x',
    state,
    spoolLimit: 1,
    say: (text) => said.push(text),
  });
  await eventually(() => received.length).toBe(4000);
  stopping.abort();
  await running;
  expect(readdirSync(join(state, 'refused'))).toHaveLength(1);
  expect(said.join()).toMatch(/spool is full.*set aside/);
});

describe.skipIf(lacksCorpus())('on real logs', () => {
  test("an IDS log lists IcedID's five domains and nothing else, and an ad blocker's log lists nothing", async () => {
    const { json, sensor, read } = await network();
    await json('sources', 'remove', 'list.txt');
    await json(...sensor, '--once', corpus('logs/pihole-b.log'), corpus('logs/suricata-eve-icedid-dnsv2.json'));
    const listed = async () => (await read('/v1/threats/recent')).data.map((threat) => threat.domain).sort();
    await eventually(listed).toEqual([
      'asleytomafa.com',
      'brojizuza.com',
      'grafielucho.com',
      'manjuskploman.com',
      'qousahaff.com',
    ]);
    const addresses = ['45.61.139.232', '45.61.137.225', '45.61.136.22', '162.33.179.136', '104.21.32.6'];
    const reputations = await Promise.all(
      addresses.map(async (address) => (await read(`/v1/threats/ip/${address}`)).reputation),
    );
    expect(reputations).toEqual(['dangerous', 'dangerous', 'dangerous', 'dangerous', 'shared']);
  });
});
