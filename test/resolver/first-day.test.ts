import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DAY, HOUR } from '../../src/core/time.js';
import { History } from '../../src/sensor/history/history.js';
import { UnlistedFeed } from '../../src/serve/filter/unlisted-feed.js';
import { UnlistedLookups } from '../../src/serve/filter/unlisted-lookups.js';
import { names, tempDir, tempFile } from '../support/temp.js';
import { web } from '../support/web.js';
import { eventually, START, world } from '../support/world.js';
import { filteringServer } from './support.js';

const hold = (cli, source, ...lines) =>
  cli.json('import', tempFile(lines.join('\n')), '--type', 'malware', '--source', source);
const waitingAt = (cli) => async () =>
  (await cli.json('review', 'list')).data.map(({ domain, waits_because }) => `${domain} ${waits_because}`).sort();

test('a held name is work once a device asks the server for it, before or after it was held', async () => {
  const at = await filteringServer();
  const { cli, ask } = at;
  const waiting = waitingAt(cli);
  await cli.json('profiles', 'allow', 'local', 'allowed.google.com');
  for (const name of ['before.google.com', 'allowed.google.com', 'ordinary.test']) await ask(name);
  await hold(cli, 'list', ...['before', 'after', 'never', 'allowed'].map((host) => `${host}.google.com`));
  await eventually(waiting).toEqual(['before.google.com asked']);
  for (const name of ['allowed.google.com', 'www.after.google.com']) await ask(name);
  const both = ['after.google.com asked', 'before.google.com asked'];
  await eventually(waiting).toEqual(both);
  expect((await cli.json('overview')).review).toMatchObject({ held: 2, hints: 0 });

  await cli.json('sources', 'remove', 'list');
  expect(await waiting()).toEqual([]);
  // The history also covers names that become held while the server is stopped.
  await at.server.stop();
  await hold(cli, 'again', 'after.google.com', 'before.google.com');
  await cli.json('protect', tempFile('ordinary.test'));
  await hold(cli, 'again', 'ordinary.test');
  await at.start();
  await eventually(waiting).toEqual([...both, 'ordinary.test asked']);
});

test("a lookup counts only while its profile's history keeps it, and a restore doesn't bring it back", async () => {
  const at = await filteringServer();
  const { cli, ask } = at;
  const waiting = waitingAt(cli);
  const [ann, bob] = [
    await at.customer('ann', '--clients', '127.0.0.2/32'),
    await at.customer('bob', '--clients', '127.0.0.3/32'),
  ];
  await at.customer('secretive', '--clients', '127.0.0.4/32', '--history', '0');
  await hold(cli, 'list', 'ann.google.com', 'bob.google.com', 'secretive.google.com');
  await ask('secretive.google.com', { from: '127.0.0.4' });
  await ask('ann.google.com', { from: '127.0.0.2' });
  await ask('bob.google.com', { from: '127.0.0.3' });
  await eventually(waiting).toEqual(['ann.google.com asked', 'bob.google.com asked']);
  await at.server.stop();
  const backup = join(tempDir(), 'backup');
  await cli.json('backup', backup);
  await cli.json('profiles', 'remove', ann.id);
  expect(await waiting()).toEqual(['bob.google.com asked']);
  expect((await cli.run(['restore', backup])).code).toBe(0);
  expect(await waiting()).toEqual(['bob.google.com asked']);
  await cli.json('profiles', 'set', bob.id, '--history', '0');
  expect(await waiting()).toEqual([]);
});

test('the checklist follows the first steps, and stays away once they are done', async () => {
  const { cli, ask, port } = await filteringServer();
  const checklist = async () => (await cli.json('overview')).checklist;
  expect(await checklist()).toEqual({
    feeds: false,
    resolver: true,
    blocked: false,
    resolver_address: `127.0.0.1:${port}`,
  });
  expect((await cli.run(['overview'])).stdout).toContain(`dig @127.0.0.1 -p ${port} reefbell-check.invalid`);
  await ask('reefbell-check.invalid');
  await eventually(checklist).toMatchObject({ feeds: false, blocked: true });
  await cli.json('feeds', 'add', 'own', `${(await web({ '/list': 'bad.test' })).url}/list`, '--type', 'malware');
  await eventually(checklist).toBeNull();
  await cli.json('feeds', 'remove', 'own');
  expect(await checklist()).toBeNull();
});

test('the history thread is told of each unlisted name once, whatever the clock does', async () => {
  const { store, clock, add, pass } = await world();
  let [sent, version] = [[], 0];
  const follower = { clearUnlisted: () => sent.push('clear'), addUnlisted: (added) => sent.push(...added) };
  const feed = new UnlistedFeed(store, follower, clock);
  async function after(...lines) {
    await add(lines);
    sent = [];
    await feed.sendNew(++version, undefined);
    return sent.sort();
  }
  expect(await after('m.google.com', 'listed.test')).toEqual(['clear', 'm.google.com']);
  expect(await after('a.google.com', 'https://github.com/login')).toEqual(['a.google.com', 'github.com']);
  pass(HOUR);
  expect(await after('b.google.com')).toEqual(['b.google.com']);
  expect(await after('b.google.com')).toEqual([]);
  pass(-HOUR / 2);
  expect(await after('c.google.com')).toEqual(expect.arrayContaining(['clear', 'b.google.com', 'c.google.com']));
  expect(await after('d.google.com')).toEqual(['d.google.com']);
});

test('lookups that come too fast to save, or whose save fails, are saved later', async () => {
  const history = new History(tempDir(), { age: DAY, size: 2 ** 30 }, () => START);
  const lookups = new UnlistedLookups((name) => name.endsWith('.bad.test'));
  lookups.history = history.lookups;
  while (lookups.searchSome());
  for (const name of names(1200)) {
    history.lookups.add(name, '10.0.0.1', START, 'asked');
    lookups.note(name, START);
  }
  await lookups.saveWith(() => Promise.reject(new Error('The disk is full.')));
  const saved = [];
  for (let round = 0; round < 4; round++) {
    await lookups.saveWith(async (some) => void saved.push(...some.map(([domain]) => domain)));
    while (lookups.searchSome());
  }
  history.close();
  expect(saved.sort()).toEqual(names(1200).sort());
});
