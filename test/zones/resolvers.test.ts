import { cpSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { freePort } from '../../harness/ports.js';
import { programPath } from '../../harness/programs.js';
import { setUpFor } from '../../src/contract/set-up.js';
import { DAY } from '../../src/core/time.js';
import { launch, reefbell } from '../support/command.js';
import { operator } from '../support/dashboard.js';
import { BLOCKED, expectAnswers, resolver } from '../support/dns.js';
import { call, service } from '../support/service.js';
import { numbered } from '../support/sharing.js';
import { tempDir, tempFile } from '../support/temp.js';
import { eventually } from '../support/world.js';
import { follow, lacksResolvers } from './networks.js';

const SECONDARIES = ['BIND', 'Unbound', 'PowerDNS Recursor 5', 'PowerDNS Recursor 4'];
const CHECK = 'reefbell-check.invalid';

async function resolversOf(names) {
  const resolvers = [];
  for (const name of names) resolvers.push(await resolver(name));
  return resolvers;
}

/** A service, and resolvers that follow one of its profiles. Only Unbound's profile is open to an address. */
async function network(names, { dns }) {
  const cli = reefbell();
  const add = (...domains) => cli.json('import', tempFile(domains.join('\n')), '--type', 'malware');
  await add('bad.test', 'x.y.bad.test', 'gone.test', 'shop.test');
  const flags = ['--port', `${await freePort()}`, ...(dns ? ['--dns', `127.0.0.1:${await freePort()}`] : [])];
  let server = await cli.serve(flags);
  const resolvers = await resolversOf(names);
  const ids = [];
  for (const each of resolvers) {
    const from = each.name === 'Unbound' ? ['--from', '127.0.0.1'] : [];
    const { id } = await cli.json('profiles', 'add', each.name, '--notify', `127.0.0.1:${each.port}`, ...from);
    ids.push(id);
  }
  const { key } = await cli.json('keys', 'create', '--email', await operatorOf(cli), '--admin');
  const admin = async (method, path) =>
    (await call(`${server.url}/v1/admin${path}`, key, { method, body: method === 'PUT' ? '{}' : undefined })).body;
  const profiles = await Promise.all(ids.map((id) => admin('GET', `/profiles/${id}`)));
  await Promise.all(resolvers.map((each, index) => follow(each, profiles[index], server.url)));
  return {
    cli,
    add,
    resolvers,
    profiles,
    url: server.url,
    forEach: (method, path = '') => Promise.all(ids.map((id) => admin(method, `/profiles/${id}${path}`))),
    async whileDown(work) {
      await server.stop();
      await work();
      server = await cli.serve(flags);
    },
  };
}

async function operatorOf(cli) {
  await cli.json('keys', 'create', '--email', 'op@example.org');
  await cli.json('accounts', 'set', 'op@example.org', '--operator');
  return 'op@example.org';
}

describe.skipIf(lacksResolvers())("with the lines of a profile's page", () => {
  test.each([
    ['by transfer', SECONDARIES, true],
    ['from a file', ['BIND', 'PowerDNS Recursor 5', 'PowerDNS Recursor 4', 'Knot Resolver', 'dnsmasq'], false],
  ])("%s, resolvers follow additions, removals and the profile's own names", async (_, names, dns) => {
    const { cli, add, resolvers, url, forEach } = await network(names, { dns });
    await expectAnswers(resolvers, {
      blocked: ['bad.test', 'www.bad.test', 'y.bad.test', 'z.y.bad.test', 'w.x.y.bad.test', 'gone.test', CHECK],
      open: ['good.test', 'notbad.test', 'new.test'],
    });

    await add('new.test', 'a.b.c.shop.test', 'a.b.late.test');
    await cli.json('allow', 'gone.test');
    await expectAnswers(resolvers, {
      blocked: ['new.test', 'www.new.test', 'z.b.c.shop.test', 'z.c.shop.test', 'a.b.late.test'],
      open: ['gone.test', 'www.gone.test', 'z.b.late.test'],
    });

    await add('late.test');
    await forEach('PUT', '/allows/ok.shop.test');
    await forEach('PUT', '/blocks/p.q.new.test');
    await forEach('PUT', '/blocks/games.test');
    await expectAnswers(resolvers, {
      blocked: [
        'z.b.late.test',
        'a.b.c.shop.test',
        'www.games.test',
        'z.q.new.test',
        'shop.test',
        'c2.shop.test',
        'z.c.shop.test',
      ],
      open: ['ok.shop.test', 'www.ok.shop.test'],
    });
    const everyones = (await call(`${url}/blocklist.txt`)).text.split('\n');
    expect([everyones.includes('shop.test'), everyones.includes('games.test')]).toEqual([true, false]);

    if (dns) {
      await expectAnswers(resolvers, { blocked: ['alias.test'] });
      await forEach('PUT', '/allows/alias.test');
      await expectAnswers(resolvers, { open: ['alias.test'], blocked: ['cdn.bad.test'] });
    }

    await forEach('DELETE', '/allows/ok.shop.test');
    await expectAnswers(resolvers, { blocked: ['ok.shop.test', 'z.b.c.shop.test'] });
    await eventually(async () => (await forEach('GET')).map((profile) => profile.resolvers)).toMatchObject(
      names.map(() => [{ address: '127.0.0.1', by: dns ? 'transfer' : 'list', up_to_date: true }]),
    );
  });

  test('secondaries catch up after a restart, and go back with a restore', async () => {
    const { cli, add, resolvers, whileDown } = await network(SECONDARIES, { dns: true });
    await expectAnswers(resolvers, { blocked: ['bad.test', 'gone.test'] });
    const backup = join(tempDir(), 'backup');
    await cli.json('backup', backup);

    await whileDown(async () => {
      await add('meanwhile.test');
      await cli.json('allow', 'gone.test');
      await expectAnswers(resolvers, { blocked: ['bad.test', 'gone.test'] });
    });
    await expectAnswers(resolvers, { blocked: ['meanwhile.test'], open: ['gone.test'] });

    await whileDown(() => cli.json('restore', backup));
    await expectAnswers(resolvers, { blocked: ['gone.test', 'z.y.bad.test'], open: ['meanwhile.test'] });
    await add('later.test');
    await expectAnswers(resolvers, { blocked: ['later.test'] });
  });

  test('secondaries end with exactly the current zone after the data folder, or the store from before a restore, is put back', async () => {
    const { cli, add, resolvers, whileDown, forEach } = await network(['BIND', 'Unbound'], { dns: true });
    const [copy, backup] = [join(tempDir(), 'copy'), join(tempDir(), 'backup')];
    const [lost, others] = [numbered(10, 'lost.test'), numbered(20, 'other.test')];
    await whileDown(() => cpSync(cli.data, copy, { recursive: true }));
    await add(...lost);
    await expectAnswers(resolvers, { blocked: lost });
    await whileDown(async () => {
      rmSync(cli.data, { recursive: true });
      cpSync(copy, cli.data, { recursive: true });
      await add(...others);
    });
    await expectAnswers(resolvers, { blocked: others, open: lost });

    await cli.json('backup', backup);
    await add('before.test');
    await whileDown(() => cli.json('restore', backup));
    await add('restored.test');
    await expectAnswers(resolvers, { blocked: ['restored.test'], open: ['before.test'] });
    await whileDown(() => renameSync(join(cli.data, 'reefbell.db.before-restore'), join(cli.data, 'reefbell.db')));
    await expectAnswers(resolvers, { blocked: ['before.test'], open: ['restored.test'] });
    await add('last.test');
    await expectAnswers(resolvers, { blocked: ['last.test'] });
    await eventually(async () => (await forEach('GET')).map((profile) => profile.resolvers[0].up_to_date)).toEqual([
      true,
      true,
    ]);
  });

  test('Unbound logs every query, and blocks from its first answer after a restart, even with the server down', async () => {
    const {
      resolvers: [unbound],
      profiles: [profile],
      url,
      whileDown,
    } = await network(['Unbound'], { dns: true });
    await expectAnswers([unbound], { blocked: ['bad.test'], open: ['ordinary.test'] });
    await eventually(() => unbound.running.stderr).toContain('127.0.0.1 ordinary.test. A IN');
    await whileDown(async () => {
      unbound.running.child.kill();
      await unbound.running.exit;
      await follow(unbound, profile, url);
      expect(await unbound.ask('bad.test')).toBe(BLOCKED);
    });
  });

  test('a BIND that was away for six days gets only the difference', async () => {
    const [bind, port] = [await resolver('BIND'), await freePort()];
    const running = await service({ dns: `127.0.0.1:${port}` });
    // The story ends at the real time, which BIND's signatures bear.
    running.pass(Date.now() - 6 * DAY - running.clock());
    await running.add(['bad.test', 'gone.test']);
    await running.publish();
    const op = await operator(running);
    const profile = await op.run('profiles add', {
      name: 'away',
      from: ['127.0.0.1'],
      notify: [`127.0.0.1:${bind.port}`],
    });
    const dig = async (type) => {
      const digging = launch(programPath('dig'), ['@127.0.0.1', '-p', `${port}`, profile.zone, type]);
      await digging.exit;
      return digging.stdout;
    };
    await eventually(() => dig('AXFR')).toContain('gone.test');
    const kept = await dig('AXFR');
    const [, serial] = /SOA\s+\S+ \S+ (\d+)/.exec(kept);
    writeFileSync(join(bind.dir, profile.zone), kept);

    running.pass(DAY);
    await running.add(['first.test']);
    await op.run('allow', { domain: 'gone.test' });
    await running.publish();
    running.pass(5 * DAY);
    await running.add(['x.y.first.test', 'last.test']);
    await running.publish();
    await eventually(() => dig(`IXFR=${serial}`)).toContain('last.test');
    expect(await dig(`IXFR=${serial}`)).not.toContain('bad.test');

    // BIND's own copy would be in its binary format.
    const { steps } = setUpFor('BIND', profile, running.url());
    await bind.start({
      options: `masterfile-format text; ${steps[1].lines}`,
      'named.conf.local': steps[0].lines,
    });
    await expectAnswers([bind], { blocked: ['bad.test', 'z.y.first.test', 'last.test'], open: ['gone.test'] });
    expect(bind.running.stderr).toContain(`loaded serial ${serial}`);
    expect(bind.running.stderr).not.toMatch(/retrying with AXFR|failed while receiving/);
  });

  test('with no zone server, Unbound downloads the zone, and Pi-hole and AdGuard Home get the same list', async () => {
    const { resolvers, profiles, url, forEach } = await network(['Unbound'], { dns: false });
    await expectAnswers(resolvers, { blocked: ['bad.test', 'z.y.bad.test', CHECK], open: ['good.test'] });
    await forEach('PUT', '/blocks/games.test');
    for (const name of ['Pi-hole', 'AdGuard Home']) {
      const [{ lines }] = setUpFor(name, profiles[0], url).steps;
      await eventually(async () => (await call(lines)).text).toContain('||games.test^\n');
    }
  });
});

test('an IPv6 zone server is written as each resolver wants it', () => {
  const profile = { zone: 'z.rpz', token: 'lt_1', tsig: { name: 'k', algorithm: 'a', secret: 's' } };
  const first = (name) => setUpFor(name, { ...profile, dns: '[2001:db8::53]:5300' }, '').steps[0].lines;
  expect(first('BIND')).toContain('{ 2001:db8::53 port 5300 ');
  expect(first('Unbound')).toContain('primary: 2001:db8::53@5300\n');
  expect(first('PowerDNS Recursor 5')).toContain("['[2001:db8::53]:5300']");
  expect(first('PowerDNS Recursor 4')).toContain('"[2001:db8::53]:5300"');
});
