import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { freePort } from '../../harness/ports.js';
import { programPath } from '../../harness/programs.js';
import { launch } from '../support/command.js';
import { lacksProgram } from '../support/needs.js';
import { tempDir, tempFile } from '../support/temp.js';
import { eventually } from '../support/world.js';
import { resolverHere } from './support.js';

const ZONE = `$TTL 300
@ SOA ns hostmaster 1 3600 600 86400 120
@ NS ns
@ MX 10 mail
@ CAA 0 issue "ca.example"
@ HTTPS 1 . alpn=h2,h3 ipv4hint=203.0.113.4 ipv6hint=2001:db8::4
ns A 127.0.0.1
mail A 203.0.113.2
mail AAAA 2001:db8::2
www CNAME mail
dangling CNAME nothing
*.wild A 203.0.113.3
moved DNAME wild
_sip._udp SRV 1 2 5060 mail
_443._tcp TLSA 3 1 1 ${'ab'.repeat(32)}
naptr NAPTR 1 2 "u" "E2U+sip" "!^.*$!sip:x@example.org!" .
ssh SSHFP 4 2 ${'cd'.repeat(32)}
place LOC 52 22 23 N 4 53 32 E 2m
unknown TYPE65280 \\# 4 c00c00ff
odd\\.label\\032\\200 TXT "odd"
forged A 203.0.113.5
${Array.from({ length: 40 }, (_, at) => `large TXT "${at} ${'x'.repeat(200)}"`).join('\n')}
`;

const QUESTIONS =
  `@ SOA,@ NS,@ MX,@ CAA,@ HTTPS,@ DNSKEY,@ NSEC,@ ANY,@ AAAA,mail A,mail AAAA,mail RRSIG,www A,www CNAME,dangling A,a.b.wild A,
wild A,x.moved A,_sip._udp SRV,_443._tcp TLSA,naptr NAPTR,ssh SSHFP,place LOC,unknown TYPE65280,odd\\.label\\032\\200 TXT,large TXT,missing A,MaIl A`
    .split(/,\n?/)
    .map((question) => question.replace(' ', '.signed.test ').replace('@.', '').split(' '));

async function dig(port, ...args) {
  const running = launch('dig', ['@127.0.0.1', '-p', `${port}`, '+nocookie', '+time=20', ...args]);
  await running.exit;
  return running.stdout;
}

/** BIND, with a signed zone in which one record was changed after signing. */
async function signedZone() {
  const [dir, port] = [tempDir(), await freePort()];
  const inDir = (program, line) =>
    execFileSync(programPath(program), line.split(' '), { cwd: dir, stdio: 'pipe' }).toString().trim();
  const key = inDir('dnssec-keygen', '-q -a ECDSAP256SHA256 -f KSK signed.test');
  writeFileSync(join(dir, 'zone'), ZONE);
  inDir('dnssec-signzone', '-S -z -o signed.test zone');
  writeFileSync(
    join(dir, 'zone'),
    readFileSync(join(dir, 'zone.signed'), 'utf8').replace('203.0.113.5', '203.0.113.66'),
  );
  const config = `options { directory "${dir}"; pid-file none; session-keyfile none; recursion no; notify no; dnssec-validation no;
    listen-on port ${port} { 127.0.0.1; }; listen-on-v6 { none; }; rrset-order { order none; }; };
    controls { }; zone "signed.test" { type primary; file "zone"; };`;
  launch(programPath('named'), ['-g', '-4', '-c', tempFile(config)]);
  await eventually(() => dig(port, 'signed.test', 'SOA')).toContain('NOERROR');
  return { port, address: `127.0.0.1:${port}`, anchor: join(dir, `${key}.key`) };
}

describe.skipIf(['named', 'dnssec-signzone', 'unbound', 'dig'].some(lacksProgram))('a signed zone', () => {
  test("every answer has the upstream's own code and records, fresh and cached, with and without DNSSEC", async () => {
    const zone = await signedZone();
    const { port } = await resolverHere([zone]);
    const answers = async (at, flags) => {
      const text = await dig(
        at,
        '+noall',
        '+comments',
        '+question',
        '+answer',
        '+authority',
        ...flags,
        ...QUESTIONS.flat(),
      );
      // An owner's name may be a pointer to the question, and then has the question's spelling.
      return text
        .replace(/^MaIl/gm, 'mail')
        .split('\n')
        .flatMap((line) => /status: \w+|^;?\w.*/.exec(line)?.[0] ?? []);
    };
    for (const flags of [[], ['+dnssec'], ['+dnssec', '+cd', '+tcp'], ['+noedns']]) {
      const own = await answers(zone.port, flags);
      expect(own.filter((line) => line.startsWith('status'))).toHaveLength(QUESTIONS.length);
      for (const round of ['fresh', 'cached'])
        expect((await answers(port, flags)).sort(), `${flags} ${round}`).toEqual(own.sort());
    }
  });

  test('a validating Unbound that forwards through the resolver finds the zone secure, and the changed record bogus', async () => {
    const zone = await signedZone();
    const [filter, port] = [await resolverHere([zone]), await freePort()];
    const config = `server:\n interface: 127.0.0.1@${port}\n username: ""\n chroot: ""\n pidfile: ""\n use-syslog: no
      do-not-query-localhost: no\n local-zone: "test." nodefault\n trust-anchor-file: "${zone.anchor}"
      forward-zone:\n name: "."\n forward-addr: 127.0.0.1@${filter.port}\n`;
    launch(programPath('unbound'), ['-d', '-c', tempFile(config)]);
    await eventually(() => dig(port, 'signed.test', 'SOA')).toContain('NOERROR');
    for (const question of QUESTIONS.filter(([, type]) => type !== 'RRSIG'))
      expect(await dig(port, '+dnssec', ...question), `${question}`).toMatch(/flags: qr rd ra ad;/);
    expect(await dig(port, 'forged.signed.test')).toContain('SERVFAIL');
  });
});
