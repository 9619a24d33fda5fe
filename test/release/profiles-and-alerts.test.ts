import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { freePort } from '../../harness/ports.js';
import { reefbell } from '../support/command.js';
import { PASSWORD, visitor } from '../support/dashboard.js';
import { lacksCommit } from '../support/needs.js';
import { bothVersions, RELEASES } from '../support/release.js';
import { call } from '../support/service.js';
import { tempDir, tempFile } from '../support/temp.js';
import { transfer } from '../support/transfer.js';
import { eventually } from '../support/world.js';
import { endpoint } from '../webhooks/endpoint.js';

const RELEASE = RELEASES['0.2'];
const asked = (name, client) => `${new Date().toISOString()} host dnsmasq[1]: query[A] ${name} from ${client}\n`;
const brief = ({ data }) => data.map(({ domain, outcome }) => `${domain} ${outcome}`).sort();

describe.skipIf(lacksCommit(RELEASE))('what release 0.2 stored', () => {
  test("profiles, alerts, webhooks and a sensor's state and history go on, in the store and from a backup", async () => {
    const { released, today } = bothVersions(RELEASE);
    const [port, dnsPort, state, hook, backup] = [
      await freePort(),
      await freePort(),
      tempDir(),
      await endpoint(),
      join(tempDir(), 'backup'),
    ];
    const flags = ['--port', `${port}`, '--dns', `127.0.0.1:${dnsPort}`];
    const zoneServer = { dnsPort: () => dnsPort, clock: Date.now };
    await released.json('import', tempFile('c2.test\nshop.test\nown.test\n'), '--type', 'botnet');
    const before = await released.serve(flags);
    const op = visitor({ url: () => before.url });
    await op.ok('POST /app/invite/accept', {
      token: before.operator_link.split('#')[1],
      email: 'op@example.org',
      password: PASSWORD,
    });
    const profile = await op.run('profiles add', { name: 'office' });
    await op.run('profiles allow', { id: profile.id, domain: 'pay.shop.test' });
    await op.run('profiles block', { id: profile.id, domain: 'own.test' });
    await op.run('webhooks add', { url: hook.url, events: ['alert'] });
    const { token } = await op.run('sensors add', { name: 'office', profile: profile.id });
    const log = tempFile(asked('own.test', '10.0.0.1') + asked('late.test', '10.0.0.1') + asked('c2.test', '10.0.0.2'));
    const sensor = ['sensor', '--server', before.url, '--token', token, '--state', state, log, '--once'];
    await released.json(...sensor);
    await eventually(() => hook.alerts()).toHaveLength(1);
    const { next } = (await call(`${before.url}/v1/alerts`, before.key)).body;
    const { serial } = await transfer(zoneServer, profile);
    await before.stop();
    await released.json('backup', backup);

    const hitsOf = (cli, ...more) => cli.json('hits', '--state', state, ...more);
    const history = [await hitsOf(released), await hitsOf(released, 'late.test', '--all')];
    expect(history).toMatchObject([{ length: 1 }, { length: 1 }]);
    expect([await hitsOf(today), await hitsOf(today, 'late.test', '--all')]).toMatchObject(history);

    // The upgraded sensor starts while the server is down, from the copy of the list that the release saved.
    appendFileSync(log, asked('c2.test', '10.0.0.3'));
    expect((await today.run([...sensor, '--dry-run'])).stdout).toContain('c2.test');
    expect((await today.run(sensor)).stderr).toContain('1 batch is kept');
    const { url } = await today.serve(flags);
    await today.json('import', tempFile('late.test\n'), '--type', 'botnet');
    appendFileSync(log, asked('c2.shop.test', '10.0.0.1') + asked('pay.shop.test', '10.0.0.1'));
    await today.json(...sensor);
    expect(brief((await call(`${url}/v1/alerts?after=${next}`, before.key)).body)).toEqual([
      'late.test earlier',
      'shop.test reached',
    ]);
    expect(await today.json('hits', '--state', state, 'c2.test')).toHaveLength(2);
    await eventually(() => hook.alerts()).toHaveLength(3);
    const zone = await transfer(zoneServer, profile, serial);
    expect([zone.serial > serial, zone.isWhole, zone.added.sort()]).toEqual([
      true,
      true,
      ['c2.test', 'late.test', 'own.test', 'pay.shop.test', 'shop.test'],
    ]);

    const owner = visitor({ url: () => url });
    await owner.ok('POST /app/sign-in', { email: 'op@example.org', password: PASSWORD });
    expect(await owner.does('members list')).toMatchObject([{ person: 'op@example.org', role: 'owner' }]);

    // The release's log says who made each thing.
    const { made } = await today.json('accounts', 'set', 'op@example.org', '--suspend');
    expect(made.map(({ kind }) => kind).sort()).toEqual(['profile', 'sensor', 'webhook']);

    const restored = reefbell();
    await restored.json('restore', backup);
    expect(brief(await restored.json('alerts', 'list'))).toEqual(['c2.test reached']);
    expect(await restored.json('profiles', 'show', profile.id)).toMatchObject({
      token: profile.token,
      tsig: profile.tsig,
      resolver_id: expect.stringMatching(/^[0-9a-f]{24}$/),
      entries: { length: 2 },
    });
    expect(await restored.json('webhooks', 'list')).toMatchObject([{ enabled: true }]);
  });
});
