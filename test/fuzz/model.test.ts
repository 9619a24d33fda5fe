import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { headOf, parseCursor } from '../../src/core/cursor.js';
import { COMMAND_LINE, VISITOR } from '../../src/core/principal.js';
import { THREAT_TYPES } from '../../src/core/threat.js';
import { DAY, HOUR, MINUTE, SECOND } from '../../src/core/time.js';
import { publishPending } from '../../src/ingest/editions.js';
import { fileSubjects } from '../../src/ingest/file-subjects.js';
import { takeBatch } from '../../src/ingest/intake.js';
import { runMaintenance } from '../../src/jobs/maintenance.js';
import { allow, removeAllow } from '../../src/operations/allow.js';
import { revokeSensor } from '../../src/operations/sensors.js';
import { backUp } from '../../src/store/backup/backup.js';
import { checkBackup, restore } from '../../src/store/backup/restore.js';
import { fuzz, PATIENT } from '../support/fuzz.js';
import { Model } from '../support/model.js';
import { publisherOn } from '../support/publisher.js';
import { dropHistory } from '../support/retention.js';
import { sensorOf } from '../support/sensors.js';
import { tempDir } from '../support/temp.js';
import { world } from '../support/world.js';

const NAMES = ['a.test', 'x.a.test', 'y.x.a.test', 'b.test', 'x.b.test', 'c.test', 'd.test'];
const ADDRESSES = ['203.0.113.1', '203.0.113.2', '203.0.113.3', '2001:db8::1'];
const OWNERS = [undefined, undefined, 'ann@example.org', 'ann@example.org', 'bob@example.org'];

const name = fc.constantFrom(...NAMES);
const sensor = fc.nat(OWNERS.length - 1);
const claim = fc.record({
  domain: name,
  type: fc.constantFrom(...THREAT_TYPES),
  confidence: fc.constantFrom(0.3, 0.5, 0.8, 1),
  ips: fc.subarray(ADDRESSES, { maxLength: 2 }),
});
const action = fc.oneof(
  { weight: 8, arbitrary: fc.record({ sensor, claim, blocked: name }) },
  { weight: 3, arbitrary: fc.record({ wait: fc.constantFrom(MINUTE, 23 * HOUR, 8 * DAY, 20 * DAY) }) },
  { weight: 1, arbitrary: fc.record({ toggle: name }) },
  { weight: 1, arbitrary: fc.record({ revoke: sensor }) },
);

const byDomain = (records) => records.toSorted((a, b) => a.domain.localeCompare(b.domain));

async function compare(views, model) {
  const active = byDomain(model.active());
  const domains = active.map(({ domain }) => domain);
  const listed = async (options) => {
    const { pieces } = await views.list({ format: 'domains', ...options }, { name: '', isGone: () => false });
    const parts = await Promise.all(pieces.map((piece) => piece()));
    return parts.join('').split('\n').slice(0, -1).sort();
  };
  expect(await listed({})).toEqual(domains);
  expect(await listed({ minConfidence: 0.8 })).toEqual(
    active.filter(({ confidence }) => confidence >= 0.8).map(({ domain }) => domain),
  );

  const recent = JSON.parse(await views.recent({ limit: 100, offset: 0 }));
  expect(byDomain(recent.data)).toMatchObject(
    active.filter(({ listedAt }) => listedAt >= model.clock() - DAY).map((threat) => model.record(threat)),
  );
  expect(recent.pagination.total).toBe(recent.data.length);
  for (const [period, length] of [
    ['1h', HOUR],
    ['7d', 7 * DAY],
    ['30d', 30 * DAY],
  ])
    expect(JSON.parse(await views.stats(period))).toMatchObject(model.stats(length));
  for (const each of NAMES)
    expect(await views.domain(each)).toMatchObject({
      threat: model.nearest(each) ? model.record(model.nearest(each)) : null,
    });
  for (const ip of ADDRESSES) {
    const answer = await views.address(ip);
    expect({ ...answer, domains: answer.domains.map(({ domain }) => domain).sort() }).toMatchObject(
      model.reputation(ip),
    );
  }
  const { data } = await views.search({ status: 'active', text: 'a.test', limit: 100 }, () => true);
  expect(byDomain(data)).toMatchObject(
    active.filter(({ domain }) => domain.includes('a.test')).map((threat) => model.record(threat)),
  );
}

async function compareCopies(views, replica, model, copy) {
  const domains = byDomain(model.active()).map(({ domain }) => domain);
  const page = await views.changes(copy.cursor, { limit: 1000, updates: false });
  for (const { action, threat } of page.data) copy.changed[action === 'added' ? 'add' : 'delete'](threat.domain);
  copy.cursor = parseCursor(page.next);
  expect([[...copy.changed].sort(), replica.countActive(['domain'], 'public')]).toEqual([domains, domains.length]);
  await expect.poll(() => [...copy.streamed].sort(), { interval: 1, timeout: 20_000 }).toEqual(domains);
}

async function play(actions) {
  const real = await world();
  const { store, ingest, clock, pass } = real;
  const model = new Model(clock);
  let made = 0;
  const enrol = async (email) => ({
    ...(await sensorOf(real, { email })).sensor,
    owner: email,
    trust: email ? 0.4 : 0.9,
    order: made++,
  });
  const sensors = [];
  for (const email of OWNERS) sensors.push(await enrol(email));
  const [first, slow] = [await publisherOn(store, clock), await publisherOn(store, clock)];
  const [{ replica }, views] = [first, first.viewsFor(VISITOR)];
  const copy = { cursor: headOf(replica.state), changed: new Set(), streamed: new Set() };
  const send = ({ bare }) => {
    for (const [, removed, domain] of `${bare}`.matchAll(/(event: removed\n)?id: .*\ndata: .*"domain":"(.*?)"/g))
      copy.streamed[removed ? 'delete' : 'add'](domain);
  };
  (await views.stream(undefined, { events: 'removals' }))({
    send,
    isCongested: () => false,
    isEntitled: async () => true,
  });

  for (const [index, { sensor: at, claim, blocked, wait = 0, toggle, revoke }] of actions.entries()) {
    if (claim) {
      const reports = [{ ...claim, subject: claim.domain, addresses: claim.ips }];
      await takeBatch(
        ingest,
        { id: sensors[at].id, audience: 'internal' },
        `${index}`,
        { reports, blocks: [{ domain: blocked, count: 2, seenAt: clock() }], answers: [], hits: [] },
        '{}',
      );
      model.report(sensors[at], claim);
      model.block(sensors[at], blocked, 2);
    } else if (toggle) {
      await (model.allowed.has(toggle) ? removeAllow : allow)(ingest, toggle);
      if (!model.allowed.delete(toggle)) model.allowed.add(toggle);
      model.judge('expired');
    } else if (revoke !== undefined) {
      await revokeSensor(ingest, sensors[revoke]);
      model.revoke(sensors[revoke]);
      sensors[revoke] = await enrol(OWNERS[revoke]);
    }
    pass(wait + SECOND);
    await runMaintenance(ingest);
    await dropHistory(ingest);
    model.judge('expired');
    pass(SECOND);
    await runMaintenance(ingest);
    model.judge('expired');
    await publishPending(store, clock);
    await first.showWrites();
    await compare(views, model);
    await compareCopies(views, replica, model, copy);
    if (index % 10 < 9) continue;
    if (index % 20 === 9) await fileSubjects(ingest);
    await slow.showWrites();
    await compare(slow.viewsFor(COMMAND_LINE), model);
    await compare((await publisherOn(store, clock)).viewsFor(VISITOR), model);
  }

  const file = join(tempDir(), 'backup');
  await backUp(store, file, clock());
  const restored = (await world()).store;
  await restore(restored, await checkBackup(file), { clock });
  await compare((await publisherOn(restored, clock)).viewsFor(VISITOR), model);
}

test(
  'random reports, allows, revocations and passing time match a simple model, on every node and after a restart or a restore',
  PATIENT,
  () => fuzz(8, fc.asyncProperty(fc.array(action, { minLength: 60, maxLength: 60 }), play)),
);
