import { appendFileSync, cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { stepsForClient } from '../../src/contract/client-set-up.js';
import { reefbell } from '../support/command.js';
import { host } from '../support/host.js';
import { CROWDSEC, lacksCrowdSec, lacksNamespaces, lacksProgram } from '../support/needs.js';
import { tempDir, tempFile } from '../support/temp.js';
import { eventually } from '../support/world.js';

/** Starts the firewall bouncer with tables of its own, and gives the way to read what nftables holds. */
function bouncer({ start, run }, table, pasted) {
  const sets = (family, name) => `  ${family}: { enabled: true, set-only: false, table: ${name}, chain: ${name} }`;
  const settings = [
    pasted,
    'mode: nftables',
    'update_frequency: 300ms',
    'log_mode: stdout',
    'deny_action: DROP',
    'nftables:',
    sets('ipv4', table),
    sets('ipv6', `${table}6`),
  ];
  const { child, exit } = start(join(CROWDSEC, 'usr/bin/crowdsec-firewall-bouncer'), [
    '-c',
    tempFile(settings.join('\n'), 'bouncer.yaml'),
  ]);
  async function banned() {
    const { nftables } = JSON.parse(await run('nft', ['--json', 'list', 'ruleset']));
    const elements = nftables.flatMap(({ set }) => (set?.table.startsWith(table) && set.elem) || []);
    return elements.map(({ elem }) => elem.val).sort();
  }
  return { banned, stop: () => child.kill('SIGTERM') && exit };
}

describe.skipIf(lacksCrowdSec() || lacksProgram('nft') || lacksNamespaces())("CrowdSec's real programs", () => {
  test('bouncers that share a token end with the exact list after changes, restarts and a restore', async () => {
    const [machine, cli, backup] = [await host(), reefbell(), join(tempDir(), 'backup')];
    const add = (source, type, ...values) => cli.json('import', tempFile(values.join('\n'), source), '--type', type);
    await add('kept', 'exploit', '203.0.113.1', '2001:db8::1', '1.1.1.1');
    await add('dropped', 'botnet', '203.0.113.2');
    await add('crawlers', 'crawler', '203.0.113.3');
    let server = await machine.serve(cli.data);
    const { token } = await cli.json('profiles', 'add', 'office');
    const [{ lines }] = stepsForClient('CrowdSec bouncer', token, server.url);
    const bouncers = ['one', 'two'].map((table) => bouncer(machine, table, lines));
    async function expectBanned(...hosts) {
      for (const { banned } of bouncers)
        await eventually(banned).toEqual(['2001:db8::1', ...hosts.map((last) => `203.0.113.${last}`)]);
    }
    await expectBanned(1, 2);
    await cli.json('backup', backup);

    await add('later', 'exploit', '203.0.113.4');
    await cli.json('sources', 'remove', 'dropped');
    await expectBanned(1, 4);

    await server.stop();
    await add('meanwhile', 'exploit', '203.0.113.5');
    await cli.json('allow', '203.0.113.1');
    server = await machine.serve(cli.data);
    await expectBanned(4, 5);

    await bouncers[0].stop();
    await add('unheard', 'exploit', '203.0.113.6');
    bouncers[0] = bouncer(machine, 'one', lines);
    await expectBanned(4, 5, 6);

    await server.stop();
    await cli.json('restore', backup);
    await machine.serve(cli.data);
    await expectBanned(1, 2);
  });

  test("an agent's alerts become its sensor's reports", async () => {
    const [machine, cli, dir] = [await host(), reefbell(), tempDir()];
    const { url } = await machine.serve(cli.data);
    const { token } = await cli.json('sensors', 'add', 'web server');
    const hub = join(CROWDSEC, 'usr/share/crowdsec/hub');
    cpSync(join(CROWDSEC, 'etc/crowdsec/patterns'), join(dir, 'patterns'), { recursive: true });
    for (const item of [
      'parsers/s00-raw/crowdsecurity/syslog-logs',
      'parsers/s01-parse/crowdsecurity/sshd-logs',
      'scenarios/crowdsecurity/ssh-bf',
    ])
      cpSync(join(hub, `${item}.yaml`), join(dir, `${item.replace('crowdsecurity/', '')}.yaml`));
    mkdirSync(join(dir, 'hub'));
    const file = (name, content) => {
      writeFileSync(join(dir, name), JSON.stringify(content));
      return join(dir, name);
    };
    const log = tempFile('', 'auth.log');
    const settings = file('config.yaml', {
      common: { log_media: 'stdout' },
      config_paths: {
        config_dir: dir,
        data_dir: dir,
        hub_dir: join(dir, 'hub'),
        index_path: file('index.json', { parsers: {}, scenarios: {} }),
        simulation_path: file('simulation.yaml', {}),
      },
      crowdsec_service: { acquisition_path: file('acquis.yaml', { filenames: [log], labels: { type: 'syslog' } }) },
      api: {
        client: {
          credentials_path: file('credentials.yaml', { url: `${url}/crowdsec/`, login: 'any', password: token }),
        },
      },
      prometheus: { enabled: false },
    });
    const agent = machine.start(join(CROWDSEC, 'usr/bin/crowdsec'), ['-c', settings, '-no-api']);

    await eventually(async () => {
      appendFileSync(log, 'Mar  4 12:00:00 web sshd[1]: Invalid user admin from 203.0.113.77 port 4711\n'.repeat(3));
      return [
        agent.child.exitCode === null || agent.stderr + agent.stdout,
        (await cli.json('explain', '203.0.113.77')).listed,
      ];
    }).toEqual([true, true]);
    expect(await cli.json('explain', '203.0.113.77')).toMatchObject({
      threat: { type: 'exploit' },
      context: { tags: expect.arrayContaining([expect.stringMatching(/^crowdsecurity\/ssh-bf/)]) },
    });
  });
});
