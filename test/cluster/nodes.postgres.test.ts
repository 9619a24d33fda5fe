import { expect, test } from 'vitest';
import { filteringServer } from '../resolver/support.js';
import { reefbell } from '../support/command.js';
import { recount, storeAt } from '../support/recount.js';
import { report, sensorToken } from '../support/reports.js';
import { call, subscribe } from '../support/service.js';
import { names, tempFile } from '../support/temp.js';
import { web } from '../support/web.js';
import { eventually } from '../support/world.js';

async function cluster(size) {
  const cli = reefbell();
  const nodes = await Promise.all(Array.from({ length: size }, () => cli.serve()));
  const keys = nodes.flatMap((node) => node.key ?? []);
  expect(keys).toHaveLength(1);
  return { cli, nodes, key: keys[0] };
}

test('nodes that first start at once are one service, with the same lists and revocations', async () => {
  const { cli, nodes, key } = await cluster(3);
  await report(nodes[0].url, await sensorToken(cli), names(50));
  const lists = async () => {
    const answers = await Promise.all(nodes.map(({ url }) => call(`${url}/v1/lists/rpz`)));
    return answers.map(({ text, headers }) => [
      text.includes('n49.'),
      text,
      headers.etag,
      headers['last-modified'],
      headers['x-reefbell-cursor'],
    ]);
  };
  await eventually(async () => (await lists()).map(([isCurrent]) => isCurrent)).toEqual([true, true, true]);
  const [first, ...others] = await lists();
  expect(others).toEqual([first, first]);

  const streams = await Promise.all(nodes.map(({ url }) => subscribe(`${url}/v1/threats/feed`, key)));
  await cli.json('keys', 'revoke', key);
  await eventually(() => streams.map(({ ended }) => ended)).toEqual([true, true, true]);
  for (const { url } of nodes) expect((await call(`${url}/v1/threats/stats`, key)).status).toBe(401);
});

test('with writers racing and a node killed, a subscriber that moves sees each threat once', async () => {
  const { cli, nodes, key } = await cluster(2);
  const token = await sensorToken(cli);
  const before = await subscribe(`${nodes[0].url}/v1/threats/feed`, key);
  const writers = [0, 1, 2, 3].map(async (writer) => {
    for (let batch = 0; batch < 30; batch++) {
      // Each name is reported through both nodes.
      const domains = [`own${writer}-${batch}.test`, ...names(10, `b${writer >> 1}-${batch}-`)];
      if (writer === 0 && batch === 15) nodes[0].child.kill('SIGKILL');
      const answer = await report(nodes[writer % 2].url, token, domains).catch(() =>
        report(nodes[1].url, token, domains),
      );
      expect(answer.status).toBe(200);
    }
  });
  await eventually(() => before.ended).toBe(true);
  const after = await subscribe(`${nodes[1].url}/v1/threats/feed`, key, {
    'last-event-id': before.frames().findLast(({ id }) => id).id,
  });
  await Promise.all(writers);
  const listed = (await recount(await storeAt(cli.data))).map(({ value }) => value);
  expect([listed.length, before.domains().length > 0]).toEqual([720, true]);
  await eventually(() => [...before.domains(), ...after.domains()]).toEqual(listed);
});

test('one node leads, and another takes over its feeds and expiry when it dies', async () => {
  const { cli, nodes, key } = await cluster(2);
  const leads = async ({ url }) => (await call(`${url}/metrics`, key)).text.includes('reefbell_leader 1');
  await eventually(async () => (await Promise.all(nodes.map(leads))).sort()).toEqual([false, true]);
  const [leader, other] = (await leads(nodes[0])) ? nodes : nodes.toReversed();
  leader.child.kill('SIGKILL');

  const feed = await web({ '/': 'pulled.test\n' });
  await cli.json('feeds', 'add', 'f', feed.url, '--type', 'malware');
  await cli.json('allow', 'pulled.test', '--for', '1s');
  await eventually(async () => (await call(`${other.url}/v1/threats/domain/pulled.test`, key)).body.listed).toBe(true);
  expect(feed.requests).toHaveLength(1);
});

test('each node resolves and looks back by itself, and one alert and one Activity page show them both', async () => {
  const first = await filteringServer();
  const { cli } = first;
  const second = await filteringServer({}, [], cli);
  const devices = async (rows) =>
    (await rows)
      .flatMap((row) => row.devices ?? row.device)
      .map(({ address }) => address)
      .sort();
  const askBoth = () => Promise.all([first.outcome('c2.test', '127.0.0.7'), second.outcome('c2.test', '127.0.0.8')]);
  await askBoth();
  await cli.json('import', tempFile('c2.test'), '--type', 'botnet');
  await eventually(() => devices(first.alerts())).toEqual(['127.0.0.7', '127.0.0.8']);
  expect(await askBoth()).toEqual(['blocked', 'blocked']);
  await eventually(async () => devices((await cli.json('profiles', 'activity', 'local')).blocked)).toEqual([
    '127.0.0.7',
    '127.0.0.8',
  ]);
  expect(await cli.json('sensors', 'list')).toHaveLength(1);
});
