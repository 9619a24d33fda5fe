import { Resolver } from 'node:dns/promises';
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { gunzipSync } from 'node:zlib';
import fc from 'fast-check';
import { Webhook } from 'standardwebhooks';
import { expect, test } from 'vitest';
import { reefbell } from '../support/command.js';
import { dnsmasq } from '../support/dns.js';
import { mailServer } from '../support/mail.js';
import { lacksProgram } from '../support/needs.js';
import { call } from '../support/service.js';
import { tempDir, tempFile } from '../support/temp.js';
import { web } from '../support/web.js';
import { eventually } from '../support/world.js';

const KILLS = Number(process.env.REEFBELL_KILLS ?? 10);

test.skipIf(lacksProgram('dnsmasq'))(
  'a lookup from before the listing gives one webhook and one mail, and only the site learns the client',
  async () => {
    const cli = reefbell();
    const { mails, settings } = await mailServer();
    const deliveries = [];
    const receiver = await web({
      '/': async (response, request) => {
        deliveries.push([Buffer.concat(await request.toArray()).toString(), request.headers]);
        response.end();
      },
    });
    const { url } = await cli.serve(['--smtp-url', settings.smtpUrl, '--mail-from', settings.mailFrom]);
    await cli.json('keys', 'create', '--email', 'boss@example.org');
    await cli.json('accounts', 'set', 'boss@example.org', '--operator');
    const { secret } = await cli.json('webhooks', 'add', `${receiver.url}/`, '--events', 'alert');
    const { token } = await cli.json('sensors', 'add', 'office');
    const [state, log] = [tempDir(), join(tempDir(), 'dnsmasq.log')];
    const { port } = await dnsmasq('--log-queries', `--log-facility=${log}`);
    // dnsmasq logs whole seconds, and a lookup in the same second as a listing doesn't count as earlier. Its times have
    // no zone, so a sensor in the easternmost zone dates the lookup hours before the listing.
    const sensor = cli.start(['sensor', '--server', url, '--token', token, '--state', state, log], {
      TZ: 'Etc/GMT-14',
    });
    const client = new Resolver();
    client.setLocalAddress('127.0.0.77');
    client.setServers([`127.0.0.1:${port}`]);
    await client.resolve4('beacon.c2.test');
    const hits = async (...flags) =>
      JSON.parse((await cli.run(['hits', '--state', state, 'c2.test', '--json', ...flags])).stdout || '[]');
    await eventually(() => hits('--all')).toHaveLength(1);
    expect(sensor.stderr).toMatch(/^Keeping a history of which client asked for which name/);

    await cli.json('import', tempFile('c2.test'), '--type', 'botnet', '--family', 'Vidar');
    await eventually(() => [deliveries.length, mails.length]).toEqual([1, 1]);
    expect(new Webhook(secret).verify(...deliveries[0])).toMatchObject({
      type: 'alert',
      data: {
        alert: { domain: 'c2.test', outcome: 'earlier', families: ['Vidar'], count: 1, client_count: 1, clients: [] },
      },
    });
    expect(mails[0]).toMatchObject({ to: 'boss@example.org', text: expect.stringContaining('c2[.]test') });
    expect(await hits()).toMatchObject([{ domain: 'c2.test', client: '127.0.0.77', count: 1 }]);
    const backup = join(tempDir(), 'backup.gz');
    await cli.json('backup', backup);
    expect(gunzipSync(readFileSync(backup)).toString()).not.toMatch(/127\.0\.0\.77|beacon/);
    expect([deliveries.length, mails.length]).toEqual([1, 1]);
  },
);

test('killed at any moment, a sensor counts each lookup once, before and after its listing', {
  timeout: 30_000 * KILLS,
}, async () => {
  const cli = reefbell();
  const { url, key } = await cli.serve();
  const { token } = await cli.json('sensors', 'add', 'office');
  const [state, log] = [tempDir(), tempFile('')];
  // The long run lists more names than a sensor reveals from its history in a day by default.
  const command = ['sensor', '--server', url, '--token', token, '--state', state, '--share-history', log];
  await cli.json('import', tempFile('always.test'), '--type', 'botnet');
  const delays = fc.sample(fc.noBias(fc.nat(500)), { seed: 8, numRuns: Math.ceil(KILLS / 2) });
  const names = ['always.test', ...delays.map((_, round) => `round${round}.test`)];
  let rounds = 0;
  for (const [round, delay] of delays.entries()) {
    const sensor = cli.start(command);
    await eventually(() => sensor.stderr).toContain('Keeping');
    await cli.json('import', tempFile(`round${round}.test`), '--type', 'botnet');
    for (let waited = 0; waited <= delay; waited += 20, rounds++) {
      const line = (message) => `${new Date().toISOString()} host dnsmasq[1]: ${message}\n`;
      const queries = names.map((name) => line(`query[A] ${name} from 10.0.0.1`));
      appendFileSync(
        log,
        [...queries, line('query[A] always.test from 10.0.0.2'), line('config always.test is NXDOMAIN')].join(''),
      );
      await sleep(20);
    }
    sensor.child.kill('SIGKILL');
    await sensor.exit;
  }
  await cli.json(...command, '--once');
  const counts = {};
  for (const { domain, outcome, count } of (await call(`${url}/v1/alerts?limit=1000`, key)).body.data) {
    // In the long run the server learns the names' pattern, and a detector then raises alerts of its own.
    if (outcome === 'detected') continue;
    const kind = outcome === 'blocked' ? 'blocked' : domain;
    counts[kind] = (counts[kind] ?? 0) + count;
  }
  expect(counts).toEqual(Object.fromEntries([...names, 'blocked'].map((name) => [name, rounds])));
});
