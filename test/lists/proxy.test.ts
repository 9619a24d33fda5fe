import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { nginxArguments } from '../../harness/configs.js';
import { freePort } from '../../harness/ports.js';
import { programPath } from '../../harness/programs.js';
import { queryFor, upstream } from '../resolver/support.js';
import { launch, reefbell } from '../support/command.js';
import { lacksProgram } from '../support/needs.js';
import { tempDir, tempFile } from '../support/temp.js';
import { eventually } from '../support/world.js';

/** deploy/nginx.conf on loopback, with only its addresses and paths changed. */
async function deployed(node) {
  const [dir, port] = [tempDir(), await freePort()];
  const certificate = join(dir, 'fullchain.pem');
  const request = 'req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1'.split(' ');
  execFileSync('openssl', [...request, '-keyout', join(dir, 'privkey.pem'), '-out', certificate], { stdio: 'pipe' });
  const site = readFileSync('deploy/nginx.conf', 'utf8')
    .replace('server 127.0.0.1:8480', `server ${new URL(node).host}`)
    .replace('listen 443', `listen 127.0.0.1:${port}`)
    .replace(/\/etc\/ssl\/reefbell|\/var\/log\/nginx/g, dir);
  const args = nginxArguments(dir, await freePort(), '');
  const main = join(dir, 'nginx.conf');
  writeFileSync(main, readFileSync(main, 'utf8').replace('http {', `http { include ${tempFile(site)};`));
  const nginx = launch(programPath('nginx'), args);
  const curl = (path, ...flags) =>
    launch('curl', ['-sN', '--cacert', certificate, ...flags, `https://127.0.0.1:${port}${path}`]);
  await eventually(() => curl('/healthz', '--fail').exit).toBe(0);
  const logs = () => readdirSync(dir).filter((name) => name.endsWith('.log'));
  return { curl, log: () => nginx.stderr + logs().map((name) => readFileSync(join(dir, name), 'utf8')) };
}

test.skipIf(['nginx', 'curl', 'openssl'].some(lacksProgram))(
  'deploy/nginx.conf carries the stream, the lists and DoH over TLS, and logs no secret when a node is down',
  async () => {
    const cli = reefbell();
    const { url, key, child, exit } = await cli.serve([
      '--trust-proxy',
      '127.0.0.1',
      '--filter',
      `127.0.0.1:${await freePort()}`,
      '--upstream',
      (await upstream()).address,
    ]);
    const { curl, log } = await deployed(url);
    const stream = curl('/v1/threats/feed', '-H', `Authorization: Bearer ${key}`);
    await eventually(() => stream.stdout).toContain('id: ');
    await cli.json('import', tempFile('bad.test'), '--type', 'malware');
    await eventually(() => stream.stdout).toContain('"domain":"bad.test"');

    const list = curl('/v1/lists/adblock', '--include');
    await list.exit;
    expect(list.stdout).toMatch(/^content-length: \d+\r$.*reefbell-check/ms);

    const { resolver_id } = await cli.json('profiles', 'show', 'local');
    const doh = curl(`/dns-query/${resolver_id}?dns=${queryFor('bad.test').toString('base64url')}`, '--http2');
    await doh.exit;
    expect(doh.stdout).toContain('Listed as malware');

    child.kill('SIGKILL');
    await exit;
    await curl('/v1/lists/hosts?token=lt_secret').exit;
    await eventually(log).toContain('/v1/lists/hosts" 502');
    expect(log()).not.toMatch(new RegExp(`lt_secret|${resolver_id}`));
  },
);
