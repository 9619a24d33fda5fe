import { expect, test } from 'vitest';
import { freePort } from '../../harness/ports.js';
import { CampaignCopy } from '../../src/sensor/campaign-copy.js';
import { MOST_NAMED_A_DAY } from '../../src/sensor/disclosure.js';
import { ask, filteringServer, OPEN, outcomeOf, upstream } from '../resolver/support.js';
import { reefbell } from '../support/command.js';
import { tempDir, tempFile } from '../support/temp.js';
import { eventually } from '../support/world.js';
import { MONEX, PATTERN } from './support.js';

const NEW = 'info-monex.fresh.test';
const ANN = ['--email', 'ann@example.org'];

async function learn(cli) {
  await cli.json('import', tempFile(MONEX.join('\n')), '--type', 'phishing');
  await cli.json('campaigns', 'learn');
}

async function logSite(...flags) {
  const [cli, state] = [reefbell(), tempDir()];
  await cli.json('keys', 'create', ...ANN, '--plan', 'pro');
  const { token } = await cli.json('sensors', 'add', 'office', ...flags);
  const { url } = await cli.serve();
  async function read(names) {
    const lines = names.map(
      (name) => `dnsmasq[1]: query[A] ${name} from 192.168.1.10\ndnsmasq[1]: reply ${name} is 203.0.113.7\n`,
    );
    const { code, stderr } = await cli.run([
      'sensor',
      '--server',
      url,
      '--token',
      token,
      '--state',
      state,
      '--once',
      tempFile(lines.join('')),
    ]);
    expect(code, stderr).toBe(0);
    return (await cli.json('alerts', 'list')).data;
  }
  return { cli, state, read };
}

test("the server's resolver raises an alert for a campaign's name, and blocks such names only for a profile that chooses to", async () => {
  const { cli, ask, outcome, alerts } = await filteringServer();
  await learn(cli);
  expect(await outcome(NEW)).toBe(OPEN);
  await eventually(alerts).toMatchObject([
    { domain: NEW, outcome: 'detected', type: 'phishing', clients: ['127.0.0.1'] },
  ]);
  expect((await cli.json('review', 'list')).data).toMatchObject([{ domain: NEW, why: `fits the campaign ${PATTERN}` }]);
  expect((await cli.json('explain', NEW)).evidence).toEqual([]);

  await cli.json('profiles', 'set', 'local', '--block-campaigns');
  const blocked = await ask(NEW);
  expect(outcomeOf(blocked)).toBe('blocked');
  const link = new URL(/http\S+/.exec(blocked.error.text)[0]);
  expect(
    (
      await (
        await fetch(`${link.origin}/app/blocked${link.search}`, { headers: { 'x-reefbell-dashboard': '1' } })
      ).json()
    ).why,
  ).toContain('known campaign');
  expect(await cli.json('profiles', 'explain', 'local', NEW)).toMatchObject({
    blocked: true,
    why: expect.stringContaining(PATTERN),
  });
  await cli.json('profiles', 'allow', 'local', 'mine.test');
  await cli.json('allow', 'theirs.test');
  for (const name of ['info-monex.mine.test', 'info-monex.theirs.test', 'other.test'])
    expect(await outcome(name), name).toBe(OPEN);
  await cli.json('profiles', 'set', 'local', '--no-block-campaigns');
  expect(await outcome(NEW)).toBe(OPEN);
});

test("a sensor that filters follows a parent profile's choice, also after a restart with the server away", async () => {
  const [cli, source, port, state] = [reefbell(), await upstream(), await freePort(), tempDir()];
  const parent = await cli.json('profiles', 'add', 'parent', '--block-campaigns');
  const { id } = await cli.json('profiles', 'add', 'office', '--parent', parent.id);
  const { token } = await cli.json('sensors', 'add', 'office', '--profile', id);
  const server = await cli.serve();
  async function start() {
    const running = cli.start([
      'sensor',
      '--server',
      server.url,
      '--token',
      token,
      '--state',
      state,
      '--filter',
      `127.0.0.1:${port}`,
      '--upstream',
      source.address,
    ]);
    await eventually(() => running.stderr).toContain('Filtering DNS on');
    return running;
  }
  const sensor = await start();
  await learn(cli);
  await eventually(async () => outcomeOf(await ask(port, NEW))).toBe('blocked');
  await eventually(async () => (await cli.json('alerts', 'list')).data).toMatchObject([
    { domain: NEW, outcome: 'detected' },
  ]);
  sensor.child.kill('SIGTERM');
  await Promise.all([sensor.exit, server.stop()]);
  await start();
  expect(outcomeOf(await ask(port, 'info-monex.later.test'))).toBe('blocked');
});

test("patterns and watches together name no more of a site's lookups than the daily limit", async () => {
  const { cli, state, read } = await logSite();
  await learn(cli);
  await cli.json('watch', 'add', 'harbourbank.example');
  const names = Array.from({ length: 8 }, (_, at) => [
    `info-monex.site${at}.test`,
    `harbourbank-login${at}.test`,
  ]).flat();
  const alerts = await read([...names, 'ordinary.test']);
  const waiting = (await cli.json('review', 'list')).data;
  expect(new Set([...alerts, ...waiting].flatMap(({ domain }) => domain ?? [])).size).toBeLessThanOrEqual(
    MOST_NAMED_A_DAY,
  );
  expect(alerts.length).toBeGreaterThan(0);
  expect(alerts.filter(({ outcome }) => outcome === 'withheld')).toEqual([]);
  expect((await cli.json('hits', '--state', state)).map(({ domain }) => domain).sort()).toEqual(names.sort());
});

test("a customer's watch has its own sensor raise an alert and a match, and gives no evidence", async () => {
  const { cli, read } = await logSite(...ANN);
  await cli.json('watch', 'add', 'harbourbank.example', ...ANN);
  await cli.json('watch', 'own', 'harbourbank-support.test', ...ANN);
  expect(await read(['harb0urbank.test', 'harbourbank-support.test'])).toMatchObject([
    { domain: 'harb0urbank.test', outcome: 'detected' },
  ]);
  expect((await cli.json('watch', 'matches', ...ANN)).data).toMatchObject([
    { domain: 'harb0urbank.test', listed: false },
  ]);
  expect((await cli.json('explain', 'harb0urbank.test')).evidence).toEqual([]);
});

test('a sensor refuses the patterns that could match ordinary browsing', async () => {
  const patterns = [PATTERN, '*.*', '*mail*.*.*', '*ting*.com', '*wikipedia*.*', '.*', 7];
  const client = {
    sensorCampaigns: async () => ({
      version: '1',
      data: patterns.map((pattern) => ({ id: `${pattern}`, pattern, type: 'phishing', size: 9 })),
    }),
  };
  const [copy, warnings] = [new CampaignCopy(), []];
  await copy.follow(client, '1', (warning) => warnings.push(warning), new AbortController().signal);
  expect(copy.accepted.all.map(({ pattern }) => pattern)).toEqual([PATTERN]);
  expect(warnings).toEqual([expect.stringContaining('refused 6 patterns')]);
});

test('likenesses leave some of the daily names for real threats, and a watch with an odd letter stops no sensor', async () => {
  const { cli, read } = await logSite();
  await learn(cli);
  await cli.json('watch', 'add', 'ʔbank.example');
  const alerts = await read(Array.from({ length: 12 }, (_, at) => `info-monex.site${at}.test`));
  expect(alerts.map(({ outcome }) => outcome)).toEqual(Array(7).fill('detected'));
});
