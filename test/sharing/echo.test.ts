import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { DAY } from '../../src/core/time.js';
import { runMaintenance } from '../../src/jobs/maintenance.js';
import { fuzz, PATIENT } from '../support/fuzz.js';
import { MIXED, numbered, sharingService, WAYS } from '../support/sharing.js';

const active = async (at, audience = 'internal') =>
  Object.fromEntries(
    (await at.threats(audience))
      .filter(({ status }) => status === 'active')
      .map(({ value, confidence }) => [value, confidence]),
  );

/** Pulls until a whole round changes no threat anywhere. */
async function settle(services, pulls) {
  const versions = async () => JSON.stringify(await Promise.all(services.map((at) => at.threats())));
  for (let round = 0; round < 12; round++) {
    const before = await versions();
    for (const pull of pulls) await pull();
    if ((await versions()) === before) return;
  }
  throw new Error('the services keep changing each other');
}

describe.each(Object.keys(WAYS))('by %s', (way) => {
  test('a follower gets the list with its context, keeps internal names internal, and ends threats as they ended', async () => {
    const [first, second] = [await sharingService(), await sharingService()];
    const pull = await second.follow(first, way, first.insider);
    expect(await pull()).toMatchObject({ entries: 0 });
    await first.add(MIXED);
    await first.add(numbered(1200), { source: 'own', audience: 'internal' });
    expect(await pull()).toMatchObject({ entries: 1204, changed: 1204 });
    expect(await second.listed('public')).toEqual(['plain.test', 'rich.test']);
    const told = async (at) =>
      (await at.call('/v1/export', at.insider)).text
        .split('\n')
        .map((line) => line.replace(/"(?:id|confidence)":[^,]+/g, ''))
        .sort();
    expect(await told(second)).toEqual(await told(first));
    expect(await pull()).toMatchObject({ entries: 1204, changed: 0 });

    await first.withdraw('own');
    for (const at of [first, second]) at.pass(DAY);
    expect(await pull()).toMatchObject({ entries: 4 });
    first.pass(100 * DAY);
    await runMaintenance(first.ingest);
    await pull();
    const statuses = async (at) => (await at.threats()).map(({ value, status }) => `${value} ${status}`).sort();
    expect(await statuses(second)).toEqual(await statuses(first));
    expect(await second.listed()).toEqual([]);
  });

  test("between two that follow each other, a name doesn't raise its own score or keep itself alive", async () => {
    const [a, b] = [await sharingService(), await sharingService()];
    const pulls = [await a.follow(b, way), await b.follow(a, way)];
    await a.add(['domain,confidence', 'mine.test,1', 'both.test,0.8']);
    await b.add(['both.test']);
    await settle([a, b], pulls);
    // Each has its own 0.72, and the other's at the trust of a feed.
    expect(await active(a)).toEqual({ 'mine.test': 0.9, 'both.test': 0.9 });
    expect(await active(b)).toEqual({ 'mine.test': 0.81, 'both.test': 0.9 });

    await a.withdraw('list');
    await settle([a, b], pulls);
    expect([await active(a), await active(b)]).toEqual([{ 'both.test': 0.65 }, { 'both.test': 0.72 }]);
    await b.withdraw('list');
    await settle([a, b], pulls);
    expect([await active(a), await active(b)]).toEqual([{}, {}]);
  });

  test("a withdrawn tag doesn't come back from a partner that has evidence of its own", async () => {
    const [a, b] = [await sharingService(), await sharingService()];
    const pulls = [await a.follow(b, way), await b.follow(a, way)];
    for (const at of [a, b]) await at.add(['both.test']);
    await a.add(['both.test'], { source: 'tagged', context: { families: [], tags: ['wrong'], references: [] } });
    await settle([a, b], pulls);
    await a.withdraw('tagged');
    await settle([a, b], pulls);
    for (const at of [a, b])
      expect(await at.read('/v1/threats/domain/both.test')).toMatchObject({ context: { tags: [] } });
  });

  test("when its key's audience narrows, a follower reads the feed afresh", async () => {
    const [first, second] = [await sharingService(), await sharingService()];
    await first.add(MIXED);
    const pull = await second.follow(first, way, first.insider);
    await pull();
    await first.account('inside@example.org', { audience: 'public' });
    await first.publish();
    await pull();
    expect(await second.listed()).toEqual(['plain.test', 'rich.test']);
  });
});

test('a name that was first seen long ago is valid from its listing, and a follower gets both dates', async () => {
  const [first, second] = [await sharingService(), await sharingService()];
  await first.add(['domain,first_seen', 'old.test,2018-03-09T19:40:55Z']);
  const [{ valid_from, created }] = (await first.objects()).found;
  expect(valid_from).toBe(created);
  await (await second.follow(first, 'TAXII'))();
  expect(await second.threats()).toMatchObject([{ firstSeen: Date.parse('2018-03-09T19:40:55Z') }]);
});

test("one service's claim counts once, though it comes by both ways and through a third", async () => {
  const [a, b, c] = [await sharingService(), await sharingService(), await sharingService()];
  await a.add(['a.test']);
  await settle(
    [b, c],
    [await b.follow(a, 'TAXII'), await c.follow(a, 'TAXII'), await c.follow(a, 'MISP'), await c.follow(b, 'MISP')],
  );
  expect(await active(c)).toEqual({ 'a.test': 0.65 });
});

const LINKS = [0, 1, 2].flatMap((from) => [0, 1, 2].filter((to) => to !== from).map((to) => [from, to]));
const network = fc.record({
  links: fc.shuffledSubarray(LINKS, { minLength: 4 }),
  ways: fc.array(fc.constantFrom(...Object.keys(WAYS)), { minLength: 6, maxLength: 6 }),
  owned: fc.array(fc.subarray(numbered(6)), { minLength: 3, maxLength: 3 }),
});

test(
  'in any ring of three, a name has no more than its origins give it, and ends with the last of them',
  PATIENT,
  async () => {
    await fuzz(
      3,
      fc.asyncProperty(network, async ({ links, ways, owned: given }) => {
        const services = [await sharingService(), await sharingService(), await sharingService()];
        const owned = given.map((names, index) => [...names, `only${index}.test`]);
        const pulls = [];
        for (const [index, [from, to]] of links.entries())
          pulls.push(await services[from].follow(services[to], ways[index]));
        for (const [index, at] of services.entries()) await at.add(owned[index]);
        for (const [leaving, left] of services.entries()) {
          await settle(services, pulls);
          for (const [index, at] of services.entries()) {
            const listed = await active(at);
            const near = [index, ...links.filter(([from]) => from === index).map(([, to]) => to)];
            expect(Object.keys(listed)).toEqual(expect.arrayContaining(near.flatMap((other) => owned[other])));
            for (const [name, confidence] of Object.entries(listed))
              expect(confidence, name).toBeLessThan(
                1.005 - 0.28 ** owned.filter((names) => names.includes(name)).length,
              );
          }
          await left.withdraw('list');
          owned[leaving] = [];
        }
        await settle(services, pulls);
        for (const at of services) expect(await at.listed()).toEqual([]);
        for (const at of services) await at.stop();
      }),
    );
  },
);
