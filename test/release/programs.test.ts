import { appendFileSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { freePort } from '../../harness/ports.js';
import { launch } from '../support/command.js';
import { lacksCommit, lacksProgram } from '../support/needs.js';
import { bothVersions, RELEASES, releasedPage, releaseRoot } from '../support/release.js';
import { alertLine, sensorToken } from '../support/reports.js';
import { call } from '../support/service.js';
import { tempDir, tempFile } from '../support/temp.js';
import { eventually } from '../support/world.js';

const blockLine = (name) => `Mar  4 12:00:00 dnsmasq[1]: config ${name} is NXDOMAIN\n`;
const threatOf = async (url, key, name) => (await call(`${url}/v1/threats/domain/${name}`, key)).body.threat;
const sensorArgs = (url, token, state, log) => ['sensor', '--server', url, '--token', token, '--state', state, log];

describe.skipIf(Object.values(RELEASES).some(lacksCommit)).each(Object.entries(RELEASES))(
  'the programs of release %s',
  (version, commit) => {
    test("today's sensor delivers a released sensor's spool once, and reads on from its place", async () => {
      const { released, today } = bothVersions(commit);
      const [state, port, token] = [tempDir(), await freePort(), await sensorToken(released)];
      await released.json('import', tempFile('listed.test\n'), '--type', 'malware');
      const log = tempFile(blockLine('listed.test'));
      const args = [...sensorArgs(`http://127.0.0.1:${port}`, token, state, log), '--once'];
      const before = await released.serve(['--port', `${port}`]);
      await released.json(...args);
      await before.stop();

      appendFileSync(log, alertLine('spooled.test') + blockLine('listed.test'));
      expect((await released.run(args)).code).toBe(1);
      expect(readdirSync(join(state, 'spool'))).not.toEqual([]);

      const { url } = await today.serve(['--port', `${port}`]);
      appendFileSync(log, blockLine('listed.test'));
      expect(await today.json(...args)).toMatchObject({ lines: { dnsmasq: 1 } });
      expect(await threatOf(url, before.key, 'spooled.test')).not.toBeNull();
      expect(await threatOf(url, before.key, 'listed.test')).toMatchObject({ blocked_by: 3 });
      // Release 0.1 had no alerts, so the block that it was told of is not part of one.
      expect((await today.json('alerts', 'list')).data).toContainEqual(
        expect.objectContaining({ domain: 'listed.test', outcome: 'blocked', count: version === '0.1' ? 2 : 3 }),
      );
    });

    test("the released sensor and sync work against today's server", async () => {
      const { released, today } = bothVersions(commit);
      const { url, key } = await today.serve();
      const [log, output] = [tempFile(alertLine('first.test')), join(tempDir(), 'blocked')];
      released.start(sensorArgs(url, await sensorToken(today), tempDir(), log));
      released.start(['sync', '--server', url, '--key', key, '--format', 'dnsmasq', '--output', output]);
      const synced = () => (existsSync(output) ? readFileSync(output, 'utf8') : '');
      await eventually(synced).toContain('/first.test/');

      // A second source changes the confidence, which a released sensor would take for a removal if it were told.
      await today.json('import', tempFile('first.test\nsecond.test\n'), '--type', 'malware');
      await eventually(synced).toContain('/second.test/');
      const blocks = async (name) => {
        appendFileSync(log, blockLine(name));
        return (await threatOf(url, key, name)).blocked_by;
      };
      await eventually(() => blocks('second.test')).toBeGreaterThan(0);
      await eventually(() => blocks('first.test')).toBeGreaterThan(0);
      await today.json('allow', 'first.test');
      await eventually(synced).not.toContain('/first.test/');
    });

    test.skipIf(['curl', 'python3'].some(lacksProgram))(
      "the three programs in the release's manual follow today's stream, and its example report is accepted",
      async () => {
        const { today } = bothVersions(commit);
        const { url, test_key } = await today.serve();
        const example = (page, heading, language) =>
          releasedPage(commit, page)
            .replaceAll('https://threats.example.org', url)
            .split(`# ${heading}\n`)[1]
            .split(`\`\`\`${language}\n`)[1]
            .split('```')[0];
        const options = { env: { KEY: test_key } };
        // Inside the package, `reefbell/client` is today's client.
        const programs = [
          launch('sh', ['-c', `exec ${example('consumers', 'curl', 'sh')}`], options),
          launch(
            process.execPath,
            ['--input-type=module', '-e', example('consumers', 'Node and browsers', 'js')],
            options,
          ),
          launch('python3', ['-c', example('consumers', 'Python', 'python')], options),
        ];
        for (const program of programs) await eventually(() => program.stdout).toMatch(/-\w+\.(?:test|example)/);
        const request = { method: 'POST', body: example('api', 'Reports', 'json') };
        const receipt = await call(`${url}/v1/reports`, await sensorToken(today), request);
        expect(receipt.body).toEqual({ accepted: 3, rejected: [] });
      },
    );

    test("the released client works against today's server", async () => {
      const { today } = bothVersions(commit);
      const { url, key } = await today.serve();
      const { headers } = await call(`${url}/blocklist.txt`, key);
      await today.json('import', tempFile('domain,ip\na.test,203.0.113.7\nb.test,\n'), '--type', 'botnet');
      await today.json('allow', 'b.test');
      await eventually(async () => (await call(`${url}/blocklist.txt`, key)).text).toBe('a.test\n');

      const script = `
      const { Client } = await import('${pathToFileURL(join(releaseRoot(commit), 'dist/client/index.js'))}');
      const client = new Client({ server: '${url}', key: '${key}' });
      const after = '${headers['x-reefbell-cursor']}';
      const events = [];
      for await (const { action, threat } of client.events({ after }))
        if (events.push(action + ' ' + threat.domain) === 2) break;
      await client.ready();
      console.log(JSON.stringify({
        events,
        changes: (await client.changes(after)).data.map(({ action }) => action),
        recent: await client.recent({ type: 'botnet' }),
        stats: await client.stats('1h'),
        lookups: [await client.domain('www.a.test'), await client.ip('203.0.113.7'), ...(await client.lookup(['b.test']))],
        list: (await client.list('hosts', { type: ['botnet', 'malware'] })).text,
        sources: await client.sources(),
      }));`;
      const program = launch(process.execPath, ['--input-type=module', '-e', script]);
      expect([await program.exit, program.stderr]).toEqual([0, '']);
      expect(JSON.parse(program.stdout)).toMatchObject({
        events: ['added a.test', 'removed b.test'],
        changes: ['added', 'added', 'removed'],
        recent: { data: [{ domain: 'a.test', confidence: 0.72 }], pagination: { total: 1 } },
        stats: { total_threats: 1, unique_ips: 1 },
        lookups: [{ listed: true }, { reputation: 'dangerous' }, { listed: false }],
        list: expect.stringContaining('0.0.0.0 a.test\n'),
        sources: { data: [] },
      });
    });
  },
);
