import { expect, test } from 'vitest';
import { MINUTE } from '../../src/core/time.js';
import { restoreKeeping } from '../../src/operations/restore/restore-keeping.js';
import { backUp } from '../../src/store/backup/backup.js';
import { checkBackup } from '../../src/store/backup/restore.js';
import { member, PASSWORD, visitor } from '../support/dashboard.js';
import { operate } from '../support/operate.js';
import { service } from '../support/service.js';
import { codeAt, enrol, invited, manager, tokenIn } from './team-support.js';

const [ANN, BOB] = ['ann@example.org', 'bob@example.org'];

async function enrolled() {
  const at = await service();
  const ann = await member(at);
  const factor = await enrol(at, ann);
  async function signIn(code, password = PASSWORD) {
    const self = visitor(at);
    const { status, body } = await self.ask('POST /app/sign-in', { email: ANN, password, code });
    return (await self.ok('GET /app/site')).person ? 'in' : body.needs_code ? 'needs code' : status;
  }
  return { at, ann, signIn, ...factor };
}

test("the tests' own codes agree with RFC 6238", () => {
  expect(codeAt('GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ', 59_000)).toBe('287082');
});

test('signing in takes a code, and no code or recovery code works twice', async () => {
  const { at, signIn, secret, recovery } = await enrolled();
  expect([await signIn(), await signIn(codeAt(secret, at.clock()))]).toEqual(['needs code', 400]);
  at.pass(MINUTE);
  const code = codeAt(secret, at.clock());
  expect(await signIn(code, 'a wrong password')).toBe(400);
  expect((await Promise.all([signIn(code), signIn(code)])).sort()).toEqual([400, 'in']);
  expect(await signIn(codeAt(secret, at.clock() - 30_000))).toBe(400);
  expect([await signIn(` ${recovery[0].toUpperCase()} `), await signIn(recovery[0])]).toEqual(['in', 400]);
  expect(JSON.stringify([at.logged, await operate(at, 'log')])).not.toMatch(new RegExp(`${secret}|${recovery[1]}`));
});

test('five wrong codes lock the factor for a quarter of an hour, across a restart', async () => {
  const { at, signIn, secret } = await enrolled();
  for (let tries = 0; tries < 5; tries++) expect(await signIn('wrong')).toBe(400);
  await at.restart();
  at.pass(14 * MINUTE);
  expect(await signIn(codeAt(secret, at.clock()))).toBe(429);
  at.pass(MINUTE);
  expect(await signIn(codeAt(secret, at.clock()))).toBe('in');
});

test.for([{}, { operator: true }])("a link that sets a password doesn't bypass the factor (%o)", async (kind) => {
  const { at, signIn, secret } = await enrolled();
  const token = tokenIn((await operate(at, 'accounts invite', { email: ANN, ...kind })).link);
  const holder = visitor(at);
  expect(await holder.ok('POST /app/invite/accept', { token, password: 'a new password' })).toEqual({
    needs_code: true,
  });
  expect([holder.cookie, await signIn()]).toEqual(['', 'needs code']);
  at.pass(MINUTE);
  await holder.ok('POST /app/invite/accept', { token, password: 'a new password', code: codeAt(secret, at.clock()) });
  expect(await signIn(undefined, 'a new password')).toBe('needs code');
});

test('where a factor is required, a role counts only once the person has one', async () => {
  const { at, ann } = await enrolled();
  await at.account(ANN, { plan: 'pro' });
  const { profile } = await ann.does('customers add', { customer: 'one@example.org', name: 'One' });
  const bob = await invited(at, ann, BOB, 'owner');
  const key = await manager(at, BOB);
  expect((await bob.tries('accounts settings', { require_second_factor: true })).body.message).toMatch(
    /your own second factor first/,
  );
  await ann.does('accounts settings', { require_second_factor: true });
  const reach = async () => [
    (await bob.tries('profiles show', profile)).status,
    await key.status('profiles show', profile),
  ];
  expect([await reach(), (await bob.does('me')).accounts]).toMatchObject([[404, 404], [{ email: ANN, locked: true }]]);
  await enrol(at, bob);
  expect(await reach()).toEqual([200, 200]);

  await operate(at, 'accounts set', { email: BOB, reset_second_factor: true });
  expect(await reach()).toEqual([401, 404]);
  expect(await bob.ok('POST /app/sign-in', { email: BOB, password: PASSWORD })).not.toHaveProperty('needs_code');
});

test('a restore keeps a new second factor, and a used recovery code stays used', async () => {
  const at = await service();
  const ann = await member(at);
  const files = [`${at.dir}/before`, `${at.dir}/after`];
  await backUp(at.store, files[0], at.clock());
  const { recovery } = await enrol(at, ann);
  await backUp(at.store, files[1], at.clock());
  const signIn = async (code) => visitor(at).ask('POST /app/sign-in', { email: ANN, password: PASSWORD, code });
  await signIn(recovery[0]);
  for (const file of files.toReversed()) {
    await at.stop();
    await restoreKeeping(at.bareStore, await checkBackup(file), { clock: at.clock });
    await at.restart();
    expect([(await signIn()).body, (await signIn(recovery[0])).status]).toEqual([{ needs_code: true }, 400]);
  }
});
