import { expect, test } from 'vitest';
import { MINUTE } from '../../src/core/time.js';
import { reefbell } from '../support/command.js';
import { member, operator, PASSWORD, visitor } from '../support/dashboard.js';
import { mailServer } from '../support/mail.js';
import { operate } from '../support/operate.js';
import { sensorOf } from '../support/sensors.js';
import { service } from '../support/service.js';
import { eventually } from '../support/world.js';
import { invited, manager, tokenIn } from './team-support.js';

const [ANN, BOB, CY] = ['ann', 'bob', 'cy'].map((name) => `${name}@example.org`);
const refusal = async (answer) => (await answer).body.message;

test('an invited person gets a role and no account of their own, and the account always keeps an owner', async () => {
  const at = await service();
  const ann = await member(at);
  const bob = await invited(at, ann, BOB, 'technician');
  expect(await bob.does('me')).toMatchObject({ has_account: false, accounts: [{ email: ANN, role: 'technician' }] });
  for (const [name, input] of [
    ['members remove', {}],
    ['members set', { role: 'viewer' }],
    ['account leave', { email: ANN }],
  ])
    expect(await refusal(ann.tries(name, { person: ANN, ...input })), name).toMatch(/must always have an owner/);
  await ann.does('members set', { person: BOB, role: 'owner' });
  await bob.does('members remove', { person: ANN });
  expect(await refusal(bob.tries('sign-in delete', { password: PASSWORD }))).toMatch(/must always have an owner/);

  // The account keeps its address, but the person at that address has nothing to do with the account any more.
  expect((await ann.tries('me')).status).toBe(401);
  await ann.ok('POST /app/sign-in', { email: ANN, password: PASSWORD });
  expect((await ann.ok('GET /app/site')).account).toBeNull();
  expect((await ann.tries('profiles list', { email: ANN })).status).toBe(404);
  await expect(operate(at, 'accounts set', { email: ANN, operator: true })).rejects.toThrow(/belongs to other people/);
  await ann.does('sign-in delete', { password: PASSWORD });
  expect((await bob.does('accounts log')).data.map(({ actor, action }) => `${actor} ${action}`)).toEqual([
    `${BOB} members remove`,
    `${ANN} members set`,
    `${BOB} invitation accept`,
    `${ANN} members invite`,
    `${ANN} sign up`,
  ]);
});

test("a team's invitation never sets the password of an address that the service knows", async () => {
  const at = await service();
  const [ann, bob] = [await member(at), await member(at, BOB)];
  await at.key('pro', 'live', CY);
  const tokens = {};
  for (const person of [BOB, CY]) {
    tokens[person] = tokenIn((await ann.does('members invite', { person, role: 'owner' })).link);
    const taken = visitor(at).ask('POST /app/invite/accept', { token: tokens[person], password: 'chosen by ann' });
    expect(await refusal(taken)).toMatch(/Sign in with that address/);
  }
  expect(await refusal(bob.tries('invitation accept', { token: tokens[CY] }))).toMatch(/is for cy@/);
  const { id } = await bob.does('invitation accept', { token: tokens[BOB] });
  expect(await refusal(bob.tries('invitation accept', { token: tokens[BOB] }))).toMatch(/has been used/);

  await bob.does('profiles add', { name: "Bob's" });
  bob.accountId = id;
  await bob.does('profiles add', { name: "Ann's" });
  expect((await bob.does('profiles list')).map(({ name }) => name)).toEqual(["Ann's"]);
  const key = await manager(at, BOB);
  expect((await key.does('profiles list')).map(({ name }) => name).sort()).toEqual(["Ann's", "Bob's"]);

  // A page that still shows Ann's account must not make things in Bob's own.
  await operate(at, 'members remove', { email: ANN, person: BOB });
  await bob.ok('POST /app/sign-in', { email: BOB, password: PASSWORD });
  expect((await bob.tries('keys create')).status).toBe(403);
});

test("an account's other owners can't see or rotate a person's manage key", async () => {
  const at = await service();
  const ann = await member(at);
  const bob = await invited(at, ann, BOB, 'owner');
  const { id } = await ann.does('keys create', { manage: true });
  expect(await bob.does('keys list')).toEqual([]);
  expect((await bob.tries('keys rotate', { id })).status).toBe(404);
  expect((await bob.tries('keys create', { email: ANN, manage: true })).status).toBe(403);
});

test.for([false, true])('a removed person loses their sign-ins and what they made, unless keep is %s', async (keep) => {
  const at = await service();
  const ann = await member(at);
  await at.account(ANN, { plan: 'pro', audience: 'internal' });
  const bob = await invited(at, ann, BOB, 'owner');
  const [live, manage, anns] = [
    await bob.does('keys create'),
    await bob.does('keys create', { manage: true }),
    await ann.does('keys create'),
  ];
  // What the key makes is Bob's doing too.
  const profile = (await at.call('/v1/profiles', live.key, { method: 'POST', body: '{"name": "p"}' })).body;
  const { link } = await bob.does('members invite', { person: CY, role: 'owner' });

  const { made } = await ann.does('members remove', { person: BOB, keep });
  expect(made.map(({ kind, ended }) => [kind, ended])).toEqual(
    ['key', 'key', 'profile', 'invitation'].map((kind) => [kind, !keep]),
  );
  const answers = [
    await at.call('/v1/threats/recent', live.key),
    await at.call('/v1/account/profiles', manage.key),
    await at.call(`/blocklist.txt?token=${profile.token}`),
  ];
  expect(answers.map(({ status }) => status)).toEqual(Array(3).fill(keep ? 200 : 401));
  expect(answers[1].text).not.toContain(profile.id);
  expect((await visitor(at).ask('POST /app/invite/read', { token: tokenIn(link) })).status).toBe(keep ? 200 : 400);
  expect((await bob.tries('me')).status).toBe(401);
  expect((await at.call('/v1/threats/recent', anns.key)).status).toBe(200);
});

test('a lower role ends the keys that needed the higher one, and a public profile keeps working', async () => {
  const at = await service();
  const ann = await member(at);
  const bob = await invited(at, ann, BOB, 'owner');
  const [live, manage] = [await bob.does('keys create'), await bob.does('keys create', { manage: true })];
  const { id, token } = await bob.does('profiles add', { name: 'p' });
  await ann.does('members set', { person: BOB, role: 'technician' });
  expect((await at.call('/v1/threats/recent', live.key)).status).toBe(401);
  expect((await at.call(`/v1/account/profiles/${id}`, manage.key, { method: 'DELETE' })).status).toBe(403);
  expect((await at.call(`/blocklist.txt?token=${token}`)).status).toBe(200);
});

test("an operator's technician handles review and every alert, and loses that with the account's role", async () => {
  const at = await service();
  await at.add(['bad.test']);
  const op = await operator(at);
  const bob = await invited(at, op, BOB, 'technician');
  await (await sensorOf(at, { email: CY })).send({ hits: [{ domain: 'bad.test', outcome: 'blocked', count: 1 }] });
  const strangers = await operate(at, 'profiles add', { name: 'p', email: CY });
  await bob.does('alerts close', { id: (await bob.does('alerts list')).data[0].id });
  await bob.run('review list');
  const statuses = [
    await bob.attempt('feeds list'),
    await bob.attempt('keys create'),
    await bob.attempt('profiles show', strangers),
  ];
  expect(statuses.map(({ status }) => status)).toEqual([403, 403, 404]);

  const { token } = await bob.does('profiles add', { name: 'internal' });
  await at.account('other@example.org', { operator: 1 });
  await operate(at, 'accounts set', { email: 'op@example.org', operator: false });
  expect([(await bob.attempt('review list')).status, (await at.call(`/blocklist.txt?token=${token}`)).status]).toEqual([
    403, 401,
  ]);
});

test("a squatter's accomplices don't become operators with the address's true owner", async () => {
  const at = await service();
  const bob = await invited(at, await member(at), BOB, 'owner');
  const { link } = await operate(at, 'accounts invite', { email: ANN, operator: true });
  const owner = visitor(at);
  await owner.ok('POST /app/invite/accept', { token: tokenIn(link), password: PASSWORD });
  expect((await bob.attempt('overview')).status).toBe(403);
  expect(await owner.does('members list')).toMatchObject([{ person: ANN, role: 'owner' }]);
});

test('a private service shows nothing to a person who has lost their last role', async () => {
  const at = await service({ private: true });
  const op = await operator(at);
  const bob = await invited(at, op, BOB, 'viewer');
  await op.does('members remove', { person: BOB });
  await bob.ok('POST /app/sign-in', { email: BOB, password: PASSWORD });
  expect([(await bob.ask('GET /app/front')).status, (await bob.tries('account open')).status]).toEqual([401, 403]);
});

test('alerts are mailed to the people who have a role now, and not to the address of the account', async () => {
  const { mails, settings } = await mailServer();
  const at = await service(settings);
  await at.add(['bad.test'], { type: 'botnet' });
  await operate(at, 'accounts set', { email: ANN, plan: 'pro' });
  for (const customer of ['one@example.org', 'two@example.org'])
    await operate(at, 'customers add', { email: ANN, customer, name: 'c' });
  await operate(at, 'members add', { email: ANN, person: BOB, role: 'owner' });
  await operate(at, 'members add', { email: ANN, person: CY, role: 'technician', only: ['two@example.org'] });
  await operate(at, 'members remove', { email: ANN, person: ANN });
  for (const [email, expected] of [
    ['one@example.org', [BOB]],
    ['two@example.org', [BOB, BOB, CY]],
  ]) {
    await (await sensorOf(at, { email })).send({ hits: [{ domain: 'bad.test', outcome: 'reached', count: 1 }] });
    at.pass(MINUTE);
    await eventually(() => mails.map(({ to }) => to).sort()).toEqual(expected);
  }
});

test('the commands manage people, and a restore keeps lost roles and an owner', async () => {
  const cli = reefbell();
  await cli.json('keys', 'create', '--email', ANN, '--plan', 'pro');
  await cli.json('customers', 'add', ANN, 'one@example.org', '--name', 'One');
  await cli.json('keys', 'create', '--email', 'two@example.org');
  await cli.json('accounts', 'set', 'two@example.org', '--provider', ANN);
  for (const person of [BOB, CY]) await cli.json('members', 'add', ANN, person, '--role', 'owner');
  await cli.json('backup', `${cli.data}/backup`);

  await cli.json('members', 'add', ANN, 'new@example.org', '--role', 'owner');
  await cli.json('members', 'remove', ANN, ANN);
  await cli.json('members', 'set', ANN, BOB, '--role', 'viewer');
  await cli.json('members', 'set', ANN, CY, '--only', 'one@example.org');
  await cli.json('accounts', 'set', 'two@example.org', '--provider', 'none');
  await cli.json('accounts', 'settings', ANN, '--require-second-factor');
  await cli.json('customers', 'remove', 'one@example.org');
  const state = async () => [
    (await cli.json('members', 'list'))
      .map(({ email, person, role, only }) => `${email} ${person} ${role} ${only}`)
      .sort(),
    (await cli.json('accounts', 'list')).map(({ email, plan, provider, requires_second_factor }) => [
      email,
      plan,
      provider,
      requires_second_factor,
    ]),
  ];
  const before = await state();
  expect((await cli.run(['restore', `${cli.data}/backup`])).stdout).toMatch(/ann@example.org stays removed from ann@/);
  expect(await state()).toEqual(before);
});

test('removing a suspended person ends what the suspension had kept, and a suspended owner is no owner to leave behind', async () => {
  const at = await service();
  const ann = await member(at);
  const { key } = await (await invited(at, ann, BOB, 'owner')).does('keys create');
  await operate(at, 'accounts set', { email: BOB, suspend: true, keep: true });
  expect(await refusal(ann.tries('members remove', { person: ANN }))).toMatch(/must always have an owner/);
  await ann.does('members remove', { person: BOB });
  expect((await at.call('/v1/threats/recent', key)).status).toBe(401);
});

test("an address that nobody has proved gets no role in an operator's account, and its manage key ends with its password", async () => {
  const at = await service();
  await operator(at);
  const squatter = await member(at);
  await invited(at, squatter, BOB, 'owner');
  const { key } = await squatter.does('keys create', { manage: true });
  await expect(operate(at, 'members add', { email: 'op@example.org', person: ANN, role: 'viewer' })).rejects.toThrow(
    /without proving/,
  );
  await expect(operate(at, 'accounts set', { email: ANN, operator: true })).rejects.toThrow(/would become operators/);
  const { link } = await operate(at, 'accounts invite', { email: ANN });
  await visitor(at).ok('POST /app/invite/accept', { token: tokenIn(link), password: PASSWORD });
  expect((await at.call('/v1/account/me', key)).status).toBe(401);
});
