import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { freePort } from '../../harness/ports.js';
import { programPath } from '../../harness/programs.js';
import { asker } from '../../harness/resolvers.js';
import { launch, reefbell } from '../support/command.js';
import { expectAnswers, OPEN, resolver } from '../support/dns.js';
import { tempDir, tempFile } from '../support/temp.js';
import { eventually } from '../support/world.js';
import { follow, lacksResolvers } from './networks.js';

/** A name server whose zone `test` is signed, and gives every name an address. */
async function signedUpstream() {
  const [dir, port] = [tempDir(), await freePort()];
  const names = ['ns', 'up', 'bad', 'good'].map((name) => `${name} A ${OPEN}`).join('\n');
  writeFileSync(join(dir, 'test'), `$TTL 60\n@ SOA ns hostmaster 1 60 60 600 60\n@ NS ns\n${names}\n`);
  const run = (name, ...args) => execFileSync(programPath(name), args, { cwd: dir, stdio: 'pipe' });
  run('dnssec-keygen', '-a', 'ECDSAP256SHA256', '-f', 'KSK', 'test');
  run('dnssec-signzone', '-S', '-z', 'test');
  const config = `options { directory "${dir}"; pid-file none; session-keyfile none; recursion no; notify no;
    dnssec-validation no; listen-on port ${port} { 127.0.0.1; }; listen-on-v6 { none; }; };
    controls { }; zone "test" { type primary; file "test.signed"; };`;
  launch(programPath('named'), ['-g', '-4', '-n', '1', '-c', tempFile(config)]);
  await eventually(() => asker(port)('up.test')).toBe(OPEN);
  return { port };
}

test.skipIf(lacksResolvers())('a signed name is blocked for a client that asks for DNSSEC records', async () => {
  const cli = reefbell();
  await cli.json('import', tempFile('bad.test'), '--type', 'malware');
  const { url } = await cli.serve(['--dns', `127.0.0.1:${await freePort()}`]);
  const profile = await cli.json('profiles', 'add', 'office', '--from', '127.0.0.1');
  const upstream = await signedUpstream();
  for (const name of ['BIND', 'Unbound', 'PowerDNS Recursor 5', 'Knot Resolver']) {
    const running = await resolver(name, upstream);
    await follow(running, profile, url);
    await expectAnswers([running], { blocked: ['bad.test'] });
    const dig = async (domain) => {
      const digging = launch(programPath('dig'), ['@127.0.0.1', '-p', `${running.port}`, '+dnssec', '+cd', domain]);
      await digging.exit;
      return digging.stdout;
    };
    // Knot asks for no signatures here, since it has no trust anchor.
    if (name !== 'Knot Resolver') expect(await dig('good.test'), name).toMatch(/IN\s+RRSIG\s+A /);
    expect(await dig('bad.test'), name).toContain('status: NXDOMAIN');
  }
});
