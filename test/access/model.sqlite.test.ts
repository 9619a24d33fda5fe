// Plays random histories of who may read what, and after each step tries every credential that was ever issued.

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fuzz, PATIENT } from '../support/fuzz.js';
import { eventually } from '../support/world.js';
import { outsideWorld } from '../webhooks/endpoint.js';
import { AccessModel } from './access-model.js';
import { AccessWorld } from './access-world.js';

const email = fc.constantFrom('ann@example.org', 'bob@example.org', 'cy@example.org');
const source = fc.constantFrom('one', 'two', 'three');
const as = (action, fields = {}) => fc.record({ action: fc.constant(action), ...fields });
const step = fc.oneof(
  { weight: 1, arbitrary: as('signUp', { email }) },
  { weight: 2, arbitrary: as('invite', { email, operator: fc.boolean() }) },
  { weight: 4, arbitrary: as('make', { email, kind: fc.constantFrom('key', 'key', 'profile', 'sensor', 'webhook') }) },
  {
    weight: 3,
    arbitrary: as('make', { email, by: email, kind: fc.constantFrom('key', 'profile', 'sensor', 'manage') }),
  },
  {
    weight: 4,
    arbitrary: as('enlist', {
      email,
      person: email,
      role: fc.constantFrom('viewer', 'technician', 'owner', undefined),
    }),
  },
  { weight: 3, arbitrary: as('provide', { email, provider: email }) },
  { weight: 3, arbitrary: as('toggle', { email, field: fc.constantFrom('operator', 'internal') }) },
  { weight: 1, arbitrary: as('toggle', { email, field: fc.constant('suspended') }) },
  { weight: 2, arbitrary: as('rotate', { index: fc.nat(20) }) },
  { weight: 4, arbitrary: as('list', { source, tlp: fc.constantFrom('', '', 'amber') }) },
  { weight: 1, arbitrary: as('narrow', { source }) },
  { weight: 1, arbitrary: as('mark', { index: fc.nat(20), tlp: fc.constantFrom('amber', 'red') }) },
  { weight: 2, arbitrary: as('backUpOrRestore') },
  { weight: 2, arbitrary: as('copyOrPutBack') },
);

/** A stranger and an operator start with one of everything, so that most later steps have something to act on. */
const OPENING = [
  { action: 'signUp', email: 'ann@example.org' },
  { action: 'invite', email: 'bob@example.org', operator: true },
  { action: 'invite', email: 'cy@example.org', operator: false },
  { action: 'make', email: 'cy@example.org', kind: 'manage' },
  ...['key', 'profile', 'sensor', 'webhook', 'manage'].flatMap((kind) =>
    ['ann', 'bob'].map((name) => ({ action: 'make', email: `${name}@example.org`, kind })),
  ),
];

const namesIn = (output) => [...new Set(JSON.stringify(output).match(/n\d+\.test/g))].sort();

/** A manage key shows the profiles of the accounts where its person has a role, each with that account's own list. */
async function checkPerson(world, model, credential, about) {
  const { holder: person } = credential;
  const seen = await world.readAsPerson(credential, model.allNames);
  expect(seen !== undefined, about).toBe(model.works(credential));
  if (!seen) return;
  const expected = Object.values(model.items)
    .filter(({ kind, hasEnded, holder }) => kind === 'profile' && !hasEnded && model.roleOf(person, holder))
    .map(({ id, holder }) => ({
      id,
      blocked: model.listOf(holder),
      showsSecrets: model.roleOf(person, holder) !== 'viewer',
    }));
  const byId = (a, b) => a.id.localeCompare(b.id);
  expect(seen.profiles.sort(byId), about).toEqual(expected.sort(byId));
  const isLeak = ({ email, domain }) => !model.roleOf(person, email) || !model.mayKnow(email, domain);
  if (!model.operatorRoleOf(person)) expect(seen.alerts.filter(isLeak), about).toEqual([]);
}

async function check(world, model) {
  for (const credential of model.credentials) {
    const { kind, holder } = credential;
    const about = `${kind} ${credential.number} of ${holder}`;
    const works = model.works(credential);
    if (kind === 'manage') await checkPerson(world, model, credential, about);
    else if (kind !== 'webhook') {
      const { lists, others, alertOwners } = await world.read(credential, model.allNames);
      for (const [output, list] of Object.entries(lists))
        expect(list === undefined ? undefined : namesIn(list), `${about}: ${output}`).toEqual(
          works ? model.listOf(holder) : undefined,
        );
      for (const [output, text] of Object.entries(others))
        expect(
          namesIn(text).filter((name) => !works || !model.mayKnow(holder, name)),
          `${about}: ${output}`,
        ).toEqual([]);
      if (!model.people[holder]?.operator)
        expect(
          alertOwners.filter((owner) => owner !== holder),
          about,
        ).toEqual([]);
    }
    // What is pushed can arrive after the step that caused it, so it is held to all that the credential ever might know.
    for (const name of model.allNames) if (works && model.mayKnow(holder, name)) credential.entitled.add(name);
    expect(
      namesIn(world.pushedTo(credential)).filter((name) => !credential.entitled.has(name)),
      `${about}: pushed`,
    ).toEqual([]);
  }
}

async function play(steps) {
  const [world, model] = [await AccessWorld.start(), new AccessModel()];
  for (const { action, ...details } of [...OPENING, ...steps]) {
    await model[action](world, details);
    await world.keepPlansPaid();
    model.noteWhatIsPublic();
    await check(world, model);
  }
  // Silence proves nothing, so each stream and webhook that should work must also deliver.
  const name = await model.list(world, { source: 'last', tlp: '' });
  model.noteWhatIsPublic();
  for (const credential of model.credentials.filter((own) => /key|webhook/.test(own.kind) && model.works(own)))
    await eventually(() => namesIn(world.pushedTo(credential))).toContain(name);
  await check(world, model);
  await world.stop();
}

test('no credential ever reads more, or less, than its holder may', PATIENT, async () => {
  await outsideWorld();
  await fuzz(3, fc.asyncProperty(fc.array(step, { minLength: 30, maxLength: 30 }), play), { endOnFailure: true });
});
