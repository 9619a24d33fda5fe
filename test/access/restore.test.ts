import { join } from 'node:path';
import { expect, test } from 'vitest';
import { reefbell } from '../support/command.js';
import { member, PASSWORD, visitor } from '../support/dashboard.js';
import { operate } from '../support/operate.js';
import { service } from '../support/service.js';
import { tempDir, tempFile } from '../support/temp.js';

/** Backs up, restricts in five ways and withdraws a source, then restores over the live store. */
async function restored(...flags) {
  const at = await service();
  const [cli, file] = [reefbell(at.dir), join(tempDir(), 'backup')];
  await at.add(['partner.test'], { source: 'partner' });
  await at.add(['withdrawn.test'], { source: 'mistake' });
  const [suspended, revoked] = [await at.key('pro'), await at.key('free')];
  const profile = await operate(at, 'profiles add', { name: 'site' });
  const ann = await member(at);
  await cli.json('backup', file);

  at.pass(1000);
  await operate(at, 'sources set', { name: 'partner', audience: 'internal' });
  await operate(at, 'sources remove', { name: 'mistake' });
  await operate(at, 'accounts set', { email: 'pro@example.org', suspend: true });
  await operate(at, 'keys revoke', { id: revoked.key.id });
  const rotated = await operate(at, 'profiles rotate', { id: profile.id, grace: '0' });
  await ann.does('password change', { current: PASSWORD, password: `new ${PASSWORD}` });
  await at.stop();
  const output = await cli.json('restore', file, ...flags);
  await at.restart();

  const works = async (secret) => (await at.call('/blocklist.txt', secret)).status === 200;
  const signsIn = async (password) =>
    (await visitor(at).ask('POST /app/sign-in', { email: 'ann@example.org', password })).status === 200;
  return {
    output,
    file,
    listed: await at.listed('public'),
    old: [
      await works(suspended.secret),
      await works(revoked.secret),
      await works(profile.token),
      await signsIn(PASSWORD),
    ],
    fresh: [await works(rotated.token), await signsIn(`new ${PASSWORD}`)],
    log: (await operate(at, 'log')).data.map(({ action }) => action),
  };
}

test('a restore keeps every restriction since the backup, and the log of them, and brings back withdrawn evidence', async () => {
  const { output, listed, old, fresh, log, file } = await restored();
  expect({ listed, old, fresh }).toEqual({
    listed: ['withdrawn.test'],
    old: Array(4).fill(false),
    fresh: [true, true],
  });
  expect(log).toEqual(expect.arrayContaining(['sources set', 'keys revoke', 'profiles rotate', 'restore']));
  for (const words of ['stays suspended', 'new password', 'stays revoked', 'new token', 'stays internal'])
    expect(output.kept.join()).toContain(words);
  expect((await reefbell().json('restore', file)).warning).toMatch(/changes since the backup are not known/);
});

test('restore --exact keeps nothing', async () => {
  const { listed, old, fresh } = await restored('--exact');
  expect({ listed, old, fresh }).toEqual({
    listed: ['partner.test', 'withdrawn.test'],
    old: Array(4).fill(true),
    fresh: [false, false],
  });
});

test("a newer backup replaces a standby's older secrets, and a marking that became RED stays so", async () => {
  const [main, standby] = [reefbell(), reefbell()];
  const [monday, wednesday] = [join(tempDir(), 'monday'), join(tempDir(), 'wednesday')];
  const mark = (tlp) =>
    main.run([
      'import',
      tempFile(`domain,tlp\nopen.test,\nsecret.test,${tlp}`),
      '--type',
      'malware',
      '--source',
      'partner',
    ]);
  const { id } = await main.json('profiles', 'add', 'site');
  await main.json('backup', monday);
  await standby.json('restore', monday);
  const { token } = await main.json('profiles', 'rotate', id, '--grace', '0');
  for (const tlp of ['', 'amber']) await mark(tlp);
  await main.json('backup', wednesday);
  expect((await standby.json('restore', wednesday)).kept).toEqual([]);
  expect((await standby.json('profiles', 'show', id)).token).toBe(token);

  await mark('red');
  await main.json('restore', wednesday);
  expect((await main.json('explain', 'secret.test')).evidence).toEqual([]);
});

test("a restore keeps a profile's new resolver id, fewer clients and shorter history", async () => {
  const at = await service();
  const [cli, file] = [reefbell(at.dir), join(tempDir(), 'backup')];
  const { id } = await operate(at, 'profiles add', { name: 'site', clients: ['198.51.100.0/24'] });
  await cli.json('backup', file);
  await operate(at, 'profiles set', { id, clients: [], history: '0' });
  const { resolver_id, link_url } = await operate(at, 'profiles rotate', { id, resolver: true });
  await at.stop();
  await cli.json('restore', file);
  await at.restart();
  expect(await operate(at, 'profiles show', { id })).toMatchObject({
    resolver_id,
    link_url,
    clients: [],
    history_days: 0,
  });
});
