import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { Guard } from '../../src/core/guard.js';
import { SECOND } from '../../src/core/time.js';
import { fileSubjects } from '../../src/ingest/file-subjects.js';
import { createIngest } from '../../src/ingest/ingest.js';
import { protect, ruleChanges } from '../../src/ingest/protect.js';
import { withdrawSource } from '../../src/ingest/sources.js';
import { submit } from '../../src/ingest/submit.js';
import { runMaintenance } from '../../src/jobs/maintenance.js';
import { allow, expireAllow } from '../../src/operations/allow.js';
import { existingSource } from '../../src/operations/sources.js';
import { Index } from '../../src/replica/index/index.js';
import { LinkIndex } from '../../src/replica/index/link-index.js';
import { subjectsNamed } from '../../src/store/evidence.js';
import { guardFor, saveRules } from '../../src/store/guard-rules.js';
import { dropJournalBefore } from '../../src/store/journal.js';
import { readState } from '../../src/store/state.js';
import { activeThreats } from '../../src/store/threats.js';
import { fuzz } from '../support/fuzz.js';
import { recount, storeAt } from '../support/recount.js';
import { sensorOf } from '../support/sensors.js';
import { service } from '../support/service.js';
import { names } from '../support/temp.js';
import { eventually, world } from '../support/world.js';

const linked = (domains, address) => ['domain,ip', ...domains.map((domain) => `${domain},${address}`)];

test("a busy address's links are read once for any number of lookups, and again after a change", async () => {
  const { add, read, call, operator, pass, ingest } = await service();
  const domains = names(4500);
  await add(linked(domains, '203.0.113.7'));
  const walks = vi.spyOn(LinkIndex.prototype, 'linksTo');
  const { body } = await call('/v1/threats/lookup', operator, {
    method: 'POST',
    body: JSON.stringify({ items: Array(100).fill('203.0.113.7') }),
  });
  expect(body.data.map((answer) => answer.threat_count)).toEqual(Array(100).fill(4500));
  expect(body.data[99].domains.map(({ domain }) => domain)).toEqual(domains.toSorted().reverse().slice(0, 1000));
  expect(walks).toHaveBeenCalledOnce();

  await allow(ingest, domains[0]);
  pass(SECOND);
  await eventually(() => read('/v1/threats/ip/203.0.113.7')).toMatchObject({ threat_count: 4499 });
});

test('a guard with only the rules that bear on some names judges them as one with all the rules does', async () => {
  const { store } = await world();
  const name = fc
    .array(fc.constantFrom('a', 'a-b', 'b', 'www'), { minLength: 1, maxLength: 4 })
    .map((labels) => `${labels.join('.')}.test`);
  const rule = fc.record({ kind: fc.constantFrom('allow', 'release', 'site', 'site', 'platform'), value: name });
  await fuzz(
    60,
    fc.asyncProperty(
      fc.array(rule, { maxLength: 6 }),
      fc.array(name, { minLength: 1, maxLength: 8 }),
      async (rules, domains) => {
        await store.write(async (session) => {
          await session.query.deleteFrom('guardRules').execute();
          await saveRules(
            session,
            rules.map((each) => ({ ...each, list: '', createdAt: 0, expiresAt: 0 })),
          );
        });
        const [partial, whole] = [await guardFor(store, domains), new Guard(rules)];
        for (const domain of domains) expect(partial.check(domain)?.reason).toBe(whole.check(domain)?.reason);
      },
    ),
  );
});

test('replacing a protection list writes only the rules that changed', async () => {
  const { ingest, store, pass, clock } = await world();
  const rules = (domains) => domains.map((value) => ({ kind: 'site', value }));
  await protect(ingest, 'top', rules(['a.test', 'b.test']), 'replace');
  pass(SECOND);
  await protect(ingest, 'top', rules(['b.test', 'c.test']), 'replace');
  expect(await store.query.selectFrom('guardRules').select(['value', 'createdAt']).orderBy('value').execute()).toEqual([
    { value: 'b.test', createdAt: clock() - SECOND },
    { value: 'c.test', createdAt: clock() },
  ]);
});

test('a protection list of several pages and kinds is compared whole', async () => {
  const { ingest } = await world();
  const rules = [
    ...names(10_001).map((value) => ({ kind: 'site', value })),
    { kind: 'platform', value: 'platform.test' },
    { kind: 'address', value: '192.0.2.0/24' },
  ];
  await protect(ingest, 'top', rules, 'replace');
  expect(await ruleChanges(ingest, 'top', rules.slice(1))).toMatchObject({
    before: 10_003,
    added: [],
    gone: [rules[0]],
  });
});

test('allowing a large parent goes in small transactions with progress, and the server finishes one that is cut short', async () => {
  const { add, ingest, listed, store } = await world();
  await add([...names(2500), 'other.test']);
  const stopping = new AbortController();
  const steps = [];
  const onProgress = (_phase, done) => steps.push(done) === 2 && stopping.abort();
  await expect(allow(ingest, 'bad.test', { signal: stopping.signal, onProgress })).rejects.toThrow();
  expect([steps, (await listed()).length]).toEqual([[400, 800], 1701]);
  await runMaintenance(ingest);
  expect(await listed()).toEqual(['other.test']);
  await recount(store);
});

test("a withdrawal counts all that it retracts, though the server's maintenance runs beside it", async () => {
  const { add, ingest, store } = await world();
  await add(names(3000));
  const beside = [];
  const onProgress = () => beside.push(runMaintenance(ingest));
  expect(await withdrawSource(ingest, await existingSource(store, 'list'), { onProgress })).toEqual({
    evidence: 3000,
    retracted: 3000,
  });
  await Promise.all(beside);
});

test("a sensor's names are appended, and every process finds them before, while and after they are filed", async () => {
  const running = await service();
  const { store, ingest, dir, clock } = running;
  const other = createIngest(await storeAt(dir), clock);
  const { send } = await sensorOf(running, { hourlyListings: 10_000 });
  const report = (domains) => send({ reports: domains.map((domain) => ({ domain, type: 'botnet' })) });
  const sizes = () =>
    Promise.all(
      ['subjects', 'unfiledSubjects'].map(
        async (table) => (await store.query.selectFrom(table).selectAll().execute()).length,
      ),
    );
  const domains = names(3000);
  await report(domains);
  expect(await sizes()).toEqual([0, 3000]);
  await ingest.transactions.dryRun(async (transaction) => {
    const source = await existingSource(transaction.session, 'site');
    for (const subject of ['undone.test', 'undone-too.test'])
      await submit(transaction, source, [{ subject, type: 'botnet' }]);
  });
  await other.transactions.run(async (transaction) =>
    submit(
      transaction,
      await existingSource(transaction.session, 'site'),
      [domains[7], 'late.test'].map((subject) => ({ subject, type: 'botnet' })),
    ),
  );

  await Promise.all([fileSubjects(other), report([...domains, 'late.test']), report(domains)]);
  await report([...domains, 'late.test', 'undone.test']);
  expect([await sizes(), (await recount(store)).length]).toEqual([[3001, 1], 3002]);
});

test('a node that has missed part of the journal loads its index again', async () => {
  const { read, ingest, add } = await service();
  await add(linked(['a.test'], '203.0.113.1'));
  expect((await read('/v1/threats/ip/203.0.113.1')).threat_count).toBe(1);
  const write = ingest.store.write;
  // As if the journal had been trimmed before the node could read it.
  vi.spyOn(ingest.store, 'write').mockImplementation((work) =>
    write(async (session) => {
      const result = await work(session);
      await dropJournalBefore(session, (await readState(session)).journalEnd);
      return result;
    }),
  );
  await add(linked(['b.test'], '203.0.113.1'));
  await eventually(() => read('/v1/threats/ip/203.0.113.1')).toMatchObject({ threat_count: 2 });
});

test('a long bulk answer is made only as fast as it is read', async () => {
  const { add, read, url, operator } = await service();
  await add(linked(names(1000), '203.0.113.7'));
  await eventually(() => read('/v1/threats/stats')).toMatchObject({ total_threats: 1000 });
  const walks = vi.spyOn(LinkIndex.prototype, 'linksTo').mockClear();
  const response = await fetch(`${url()}/v1/threats/lookup`, {
    method: 'POST',
    headers: { authorization: `Bearer ${operator}` },
    body: JSON.stringify({ items: Array(400).fill('203.0.113.7') }),
  });
  expect(walks.mock.calls.length).toBeLessThan(400);
  expect((await response.json()).data.map(({ domains }) => domains.length)).toEqual(Array(400).fill(1000));
});

test('an allow that is renewed while its end is being dealt with stays', async () => {
  const { add, ingest, pass, listed } = await world();
  await add(['a.test']);
  await allow(ingest, 'a.test', { until: ingest.clock() + SECOND });
  pass(SECOND);
  await allow(ingest, 'a.test');
  await expireAllow(ingest, 'a.test', {});
  expect(await listed()).toEqual([]);
});

test("a name that was rolled back doesn't lead to the name that took its id", async () => {
  const running = await service();
  const { store, ingest, add } = running;
  await sensorOf(running);
  await ingest.transactions.dryRun(async (transaction) => {
    const source = await existingSource(transaction.session, 'site');
    for (const subject of ['undone.test', 'undone-too.test'])
      await submit(transaction, source, [{ subject, type: 'botnet' }]);
  });
  await add(['other.test']);
  expect([await subjectsNamed(store, ['undone.test']), await activeThreats(store, ['undone.test'])]).toEqual([[], []]);
});

test('a node that cannot follow the log says so, and never answers "not listed"', async () => {
  const { call, add, operator } = await service();
  const fault = vi.spyOn(Index.prototype, 'applyChanges').mockImplementation(() => {
    throw new Error('out of memory');
  });
  await add(['a.test']);
  const statuses = async () => [
    (await call('/v1/threats/domain/a.test', operator)).status,
    (await call('/readyz')).status,
  ];
  await eventually(statuses).toEqual([503, 503]);
  fault.mockRestore();
  await eventually(statuses).toEqual([200, 200]);
  expect((await call('/v1/threats/domain/a.test', operator)).body.listed).toBe(true);
});
