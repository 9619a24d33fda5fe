import { once } from 'node:events';
import { copyFileSync, readFileSync } from 'node:fs';
import { createSecureServer } from 'node:http2';
import { createServer as createHttpsServer } from 'node:https';
import { createServer } from 'node:tls';
import { describe, expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../harness/ports.js';
import { launch, reefbell } from '../support/command.js';
import { lacksProgram } from '../support/needs.js';
import { tempFile } from '../support/temp.js';
import { eventually } from '../support/world.js';
import { ask, certificate, decoded, filteringServer, OPEN, outcomeOf, queryFor, upstream } from './support.js';

async function output(program, args) {
  const running = launch(program, args);
  await running.exit;
  return running.stdout + running.stderr;
}

describe.skipIf(['openssl', 'kdig', 'curl'].some(lacksProgram))('DoT and DoH', () => {
  async function secured() {
    const [own, tls, https] = [certificate(), await freePort(), await freePort()];
    const at = await filteringServer({}, [
      '--filter-tls',
      `127.0.0.1:${tls}`,
      '--filter-https',
      `127.0.0.1:${https}`,
      ...own.flags,
    ]);
    const ann = await at.customer('ann');
    await at.cli.json('import', tempFile('bad.test'), '--type', 'botnet');
    const kdig = (port, host, name, ...flags) =>
      output('kdig', ['@127.0.0.1', '-p', `${port}`, `+tls-ca=${own.cert}`, `+tls-hostname=${host}`, ...flags, name]);
    return { ...at, own, tls, https, ann, kdig };
  }

  test('kdig and curl get the profile that their id names, and the device names itself', async () => {
    const { tls, https, ann, kdig, own, alerts, server, cli } = await secured();
    const id = ann.resolver_id;
    expect((await cli.json('profiles', 'show', ann.id)).resolver).toMatchObject({
      tls: `dns.example.test:${tls}`,
      https: `https://dns.example.test:${https}/dns-query`,
    });
    expect(await kdig(tls, `${id}.dns.example.test`, 'x.test')).toMatch(
      new RegExp(`PADDING.*${OPEN}.*Received 468 B`, 's'),
    );
    expect(await kdig(tls, `my-phone-${id}.dns.example.test`, 'bad.test')).toMatch(
      /NXDOMAIN.*Blocked.*Listed as botnet/s,
    );
    for (const host of ['dns.example.test', 'unknown.dns.example.test'])
      expect(await kdig(tls, host, 'x.test')).toContain('REFUSED');

    expect(await kdig(https, 'dns.example.test', 'bad.test', `+https=/dns-query/${id}/Sales%20laptop`)).toContain(
      'NXDOMAIN',
    );
    expect(await kdig(https, 'dns.example.test', 'x.test', `+https=/dns-query/${id}`, '+https-get')).toContain(OPEN);
    const status = (path, ...flags) =>
      output('curl', [
        '-s',
        '-o',
        '/dev/null',
        '-w',
        '%{http_code}',
        '--cacert',
        own.cert,
        ...flags,
        `https://127.0.0.1:${https}${path}`,
      ]);
    const dns = `?dns=${queryFor('x.test').toString('base64url')}`;
    expect([
      await status(`/dns-query/${id}${dns}`, '--http1.1'),
      await status(`/dns-query${dns}`),
      await status(`/dns-query/unknown${dns}`),
    ]).toEqual(['200', '404', '404']);
    expect([await status(`/dns-query/${id}?dns=junk`), await status(`/dns-query/${id}`, '-d', 'x')]).toEqual([
      '400',
      '415',
    ]);

    const post = { method: 'POST', headers: { 'content-type': 'application/dns-message' }, body: queryFor('bad.test') };
    const response = await fetch(`${server.url}/dns-query/${id}/%3Cb%3Etablet%0A`, post);
    expect(outcomeOf(decoded(Buffer.from(await response.arrayBuffer())))).toBe('blocked');
    await eventually(async () => (await alerts())[0]?.devices.map(({ name }) => name).sort()).toEqual([
      '<b>tablet',
      'Sales laptop',
      'my-phone',
    ]);
    expect(server.stderr).not.toContain(id);
  });

  test('a renewed certificate is taken up, and a half-written renewal is passed over', async () => {
    const { tls, https, ann, kdig, own, server } = await secured();
    const [host, renewed, before] = [
      `${ann.resolver_id}.dns.example.test`,
      certificate(),
      tempFile(readFileSync(own.cert)),
    ];
    copyFileSync(renewed.cert, own.cert);
    await eventually(() => server.stderr).toContain('The certificate from before stays in use');
    expect(await kdig(tls, host, 'x.test', '+notls-ca', `+tls-ca=${before}`)).toContain(OPEN);
    copyFileSync(renewed.key, own.key);
    await eventually(() => kdig(tls, host, 'x.test')).toContain(OPEN);
    expect(await kdig(https, host, 'x.test', `+https=/dns-query/${ann.resolver_id}`)).toContain(OPEN);
  });

  const SERVERS = {
    tls: (source, pair) => createServer(pair, source.serveStream),
    https: (source, pair) => createHttpsServer(pair, overHttp(source)),
    'https with HTTP/2': (source, pair) => createSecureServer(pair, overHttp(source)),
  };
  const overHttp = (source) => async (request, response) =>
    source.take(Buffer.concat(await request.toArray()), (reply) => response.end(reply));

  test.each(Object.keys(SERVERS))('an upstream over %s is used only with a certificate for its name', async (kind) => {
    const [source, trusted, untrusted] = [
      await upstream(),
      certificate('DNS:dns.example.test,DNS:localhost'),
      certificate(),
    ];
    async function outcomeWith(own, host) {
      const server = SERVERS[kind](source, { cert: readFileSync(own.cert), key: readFileSync(own.key) });
      await once(server.listen(0, '127.0.0.1'), 'listening');
      onTestFinished(() => void server.close());
      const [port, address] = [
        await freePort(),
        `${kind.split(' ')[0]}://${host.replace('PORT', server.address().port)}`,
      ];
      const running = await reefbell().serve(['--filter', `127.0.0.1:${port}`, '--upstream', address], {
        NODE_EXTRA_CA_CERTS: trusted.cert,
      });
      const outcomes = await Promise.all(
        Array.from({ length: 20 }, async (_, at) => outcomeOf(await ask(port, `n${at}.test`))),
      );
      if (outcomes[0] !== OPEN) await eventually(() => running.stderr).toMatch(/can't be used.*cert/);
      await running.stop();
      return [...new Set(outcomes)];
    }
    expect(await outcomeWith(untrusted, '127.0.0.1:PORT')).toEqual(['SERVFAIL']);
    expect(await outcomeWith(trusted, '127.0.0.1:PORT')).toEqual(['SERVFAIL']);
    expect(source.queries).toEqual([]);
    expect(await outcomeWith(trusted, '127.0.0.1:PORT#dns.example.test')).toEqual([OPEN]);
    expect(await outcomeWith(trusted, 'localhost:PORT')).toEqual([OPEN]);
  });
});
