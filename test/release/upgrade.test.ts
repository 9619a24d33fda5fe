import { describe, expect, test } from 'vitest';
import { MIGRATIONS, versionOf } from '../../src/store/migrate.js';
import { launch } from '../support/command.js';
import { lacksCommit } from '../support/needs.js';
import { databaseFor } from '../support/postgres.js';
import { recount, storeAt } from '../support/recount.js';
import { bothVersions, RELEASES } from '../support/release.js';
import { call } from '../support/service.js';
import { names, tempFile } from '../support/temp.js';
import { web } from '../support/web.js';

/** Upgrades a store, and is killed at the step that it is told. */
const DYING_UPGRADE = `
  import { writeSync } from 'node:fs';
  import { migrate } from './dist/store/migrate.js';
  import { openStore } from './dist/store/open.js';
  const { share, ...location } = JSON.parse(process.argv[1]);
  const onProgress = (phase, done, total) => {
    writeSync(1, done + ' of ' + total + '\\n');
    if (done >= share * total) process.kill(process.pid, 'SIGKILL');
  };
  await migrate(await openStore(location), { upgrade: true, now: Date.now(), onProgress });`;

describe.skipIf(lacksCommit(RELEASES['0.1']))("upgrading the release's store", () => {
  test('it reports its progress, and loses nothing when it is killed half-way', async () => {
    const { released, today } = bothVersions(RELEASES['0.1']);
    await released.json('import', tempFile(names(3000).join('\n'), 'list'), '--type', 'malware');
    const sources = await released.json('sources', 'list');
    for (const share of [0.3, 0.6, 1]) {
      const order = JSON.stringify({ share, data: today.data, databaseUrl: databaseFor(today.data) });
      const running = launch(process.execPath, ['--input-type=module', '-e', DYING_UPGRADE, order]);
      expect(await running.exit).toBeNull();
      expect(running.stdout).toMatch(/^1 of \d+\n2 of \d+$/m);
      expect(await released.json('sources', 'list')).toEqual(sources);
    }
    // A slow upgrade prints its progress, so only the exit code is checked.
    expect((await today.run(['migrate'])).code).toBe(0);
    const store = await storeAt(today.data);
    expect([await versionOf(store), (await recount(store)).length]).toEqual([MIGRATIONS.length, 3000]);
  });

  test("a private store's public side is judged on public evidence alone", async () => {
    const { released, today } = bothVersions(RELEASES['0.1']);
    const feed = await web({ '/urlhaus': 'fed.test\nboth.test\nweak.test\n' });
    await released.run(['feeds', 'enable', 'urlhaus', '--accept-terms', '--private', '--catalogue-mirror', feed.url]);
    const table = 'domain,confidence,ip\nboth.test,0.8,203.0.113.7\nweak.test,0.4,203.0.113.8\n';
    await released.json('import', tempFile(table, 'own.csv'), '--type', 'phishing');
    const { url, key: operator } = await today.serve();
    const { key } = await today.json('keys', 'create', '--email', 'ann@example.org', '--plan', 'pro');
    const read = async (path, caller = key) => (await call(url + path, caller)).body;
    expect((await call(`${url}/blocklist.txt`, operator)).text).toBe('both.test\nfed.test\nweak.test\n');
    expect((await read('/v1/threats/recent')).data).toMatchObject([
      { domain: 'both.test', type: 'phishing', confidence: 0.72 },
    ]);
    expect(await read('/v1/threats/stats')).toMatchObject({ total_threats: 1, unique_ips: 1 });
    expect((await read('/v1/threats/domain/both.test')).evidence).toMatchObject([{ source: 'operator' }]);
    expect([(await read('/v1/sources')).data, (await read('/v1/sources', operator)).data]).toMatchObject([
      [],
      [{ name: 'urlhaus' }],
    ]);
    await recount(await storeAt(today.data));
  });
});
