import { execFileSync } from 'node:child_process';
import { readlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { programPath } from '../../harness/programs.js';
import { pasted, RESOLVER_COMMANDS } from '../../harness/resolvers.js';
import { setUpFor } from '../../src/contract/set-up.js';
import { launch, reefbell } from '../support/command.js';
import { lacksNamespaces } from '../support/needs.js';
import { tempDir, tempFile } from '../support/temp.js';
import { eventually } from '../support/world.js';
import { lacksResolvers } from './networks.js';

/** A machine with a network of its own, which lasts as long as the test. */
async function host() {
  const { pid } = launch('unshare', ['--net', 'sleep', '600']).child;
  await eventually(() => readlinkSync(`/proc/${pid}/ns/net`)).not.toBe(readlinkSync('/proc/self/ns/net'));
  const inside = (program, args) => ['nsenter', ['--target', `${pid}`, '--net', program, ...args]];
  const ip = (line) => execFileSync(...inside(programPath('ip'), line.split(' ')));
  ip('link set lo up');
  const start = (program, args) => launch(...inside(program, args));
  async function dig(...args) {
    const digging = start(programPath('dig'), ['+time=1', '+tries=1', ...args]);
    await digging.exit;
    return digging.stdout;
  }
  return { pid, ip, start, dig };
}

test.skipIf(lacksResolvers() || lacksNamespaces())(
  "resolvers on another host follow a server that listens on all addresses, at any of the server's addresses",
  async () => {
    const [server, office] = [await host(), await host()];
    server.ip(`link add wire type veth peer name wire netns ${office.pid}`);
    server.ip('address add 10.9.0.1/24 dev wire');
    office.ip('address add 10.9.0.9/24 dev wire');
    for (const each of [server, office]) each.ip('link set wire up');
    // The system takes a moment to notice that the wire is live.
    await eventually(() => `${server.ip('link show wire')}`).toContain('state UP');

    const cli = reefbell();
    const add = (name) => cli.json('import', tempFile(name), '--type', 'malware');
    await add('bad.test');
    const flags = ['serve', '--data', cli.data, '--dns', '0.0.0.0:5300', '--json'];
    const serving = server.start(process.execPath, ['bin/reefbell.js', ...flags]);
    await eventually(() => serving.stdout + serving.stderr).toMatch(/^}/m);
    const profile = await cli.json('profiles', 'add', 'office');
    expect(profile.dns).toBe('10.9.0.1:5300');

    server.ip('address add 10.9.0.2/24 dev wire');
    await eventually(() => office.dig('@10.9.0.2', '-p', '5300', profile.zone, 'SOA')).toContain('status: NOERROR');

    function start(name, port, dns) {
      const lines = pasted(setUpFor(name, { ...profile, dns }, '').steps);
      // NOTIFY comes from the other host, and the usual test settings listen on loopback only.
      if (name === 'BIND') lines.options += ' listen-on port 53 { 10.9.0.9; };';
      return office.start(...RESOLVER_COMMANDS[name]({ dir: tempDir(), port, upstream: 9 }, lines));
    }
    const bind = start('BIND', 5301, '10.9.0.2:5300');
    start('PowerDNS Recursor 5', 5302, '10.9.0.2:5300');
    for (const name of ['bad.test', 'new.test']) {
      await add(name);
      for (const port of ['5301', '5302'])
        await eventually(() => office.dig('@127.0.0.1', '-p', port, name)).toContain('status: NXDOMAIN');
    }
    await eventually(() => bind.stderr).toContain('notify from 10.9.0.2#5300');
    expect(bind.stderr).not.toContain('refused notify');
  },
);
