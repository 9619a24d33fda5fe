import { expect, test } from 'vitest';
import { pasted, RESOLVER_COMMANDS } from '../../harness/resolvers.js';
import { setUpFor } from '../../src/contract/set-up.js';
import { reefbell } from '../support/command.js';
import { host } from '../support/host.js';
import { lacksNamespaces } from '../support/needs.js';
import { tempDir, tempFile } from '../support/temp.js';
import { eventually } from '../support/world.js';
import { lacksResolvers } from './networks.js';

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
    await server.serve(cli.data, '--dns', '0.0.0.0:5300');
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
