import { expect, onTestFinished, test, vi } from 'vitest';
import { COMMAND_LINE, VISITOR } from '../../src/core/principal.js';
import { DAY } from '../../src/core/time.js';
import { perform } from '../../src/operations/admin/perform.js';
import { allow } from '../../src/operations/allow.js';
import { Past } from '../../src/publish/zones/difference.js';
import { Zones } from '../../src/publish/zones/zones.js';
import { Segment } from '../../src/replica/index/segment.js';
import { publisherOn } from '../support/publisher.js';
import { service } from '../support/service.js';
import { names } from '../support/temp.js';

const ANN = 'ann@example.org';

/** A customer's zone, on a node of its own. */
async function zoned(settings = {}) {
  const at = await service();
  onTestFinished(() => void vi.restoreAllMocks());
  await at.add(['bad.test']);
  await at.add(['secret.test'], { source: 'secret', audience: 'internal' });
  const run = (name, input) =>
    perform(at.ingest, { name: `profiles ${name}`, input, principal: COMMAND_LINE, actor: 'test' });
  const profile = await run('add', { name: 'p', email: ANN, ...settings });
  const publisher = await publisherOn(at.store, at.clock);
  at.nodes.add(publisher);
  const zones = new Zones(at.store, publisher, at.clock);
  async function find(name = profile.zone) {
    return zones.find(name);
  }
  async function whole(zone) {
    const { serial, names } = await zones.whole(zone);
    let text = '';
    for await (const bytes of names) text += bytes;
    return { serial, names: text.split('\n').slice(1, -1) };
  }
  return { ...at, run, profile, publisher, zones, find, whole };
}

test('an address that may transfer only the public list never gets the internal one', async () => {
  const at = await zoned({ from: ['198.18.0.0/16'] });
  const admitted = await at.find();
  expect(admitted.from.has('198.18.7.7')).toBe(true);
  await at.account(ANN, { audience: 'internal' });
  await expect(at.whole(admitted)).rejects.toThrow(/audience/);
  await expect(at.zones.difference(admitted, at.profile.serial)).rejects.toThrow(/audience/);
  expect((await at.find()).from.has('198.18.7.7')).toBe(false);
});

test('a change of audience raises the serial, and no difference reaches back past it', async () => {
  const at = await zoned();
  let last = await at.whole(await at.find());
  for (const [audience, listed] of [
    ['internal', ['bad.test', 'secret.test']],
    ['public', ['bad.test']],
  ]) {
    await at.account(ANN, { audience });
    const now = await at.whole(await at.find());
    expect(now.names).toEqual(listed);
    expect(now.serial).toBeGreaterThan(last.serial);
    expect(await at.zones.difference(await at.find(), last.serial)).toBeUndefined();
    last = now;
  }
});

test('a rotated key ends with its grace period, and a suspended account has no zone', async () => {
  const at = await zoned();
  const { tsig } = await at.run('rotate', { id: at.profile.id });
  const secrets = async () => (await at.find()).keys.map(({ secret }) => secret.toString('base64'));
  expect(await secrets()).toEqual([tsig.secret, at.profile.tsig.secret]);
  at.pass(DAY);
  expect(await secrets()).toEqual([tsig.secret]);
  await at.account(ANN, { suspended: 1 });
  expect(await at.find()).toBeUndefined();
});

test('a difference is that of one moment, and the replica goes on taking writes while it is worked out', async () => {
  const at = await zoned();
  const { serial } = await at.whole(await at.find());
  await at.add(['x.y.bad.test', 'later.test']);
  const before = await at.whole(await at.find());

  const { readTo } = Past.prototype;
  vi.spyOn(Past.prototype, 'readTo').mockImplementationOnce(async function (seq) {
    await allow(at.ingest, 'bad.test');
    await at.add(['latest.test']);
    expect((await at.publisher.viewsFor(VISITOR).domain('latest.test')).listed).toBe(true);
    return readTo.call(this, seq);
  });
  const difference = await at.zones.difference(await at.find(), serial);
  expect({ ...difference, added: difference.added.toSorted() }).toEqual({
    serial: before.serial,
    removed: [],
    added: ['later.test', 'x.y.bad.test', 'y.bad.test'],
  });
  expect((await at.whole(await at.find())).names).toEqual(['later.test', 'latest.test']);
});

test("many changes of a profile's own names don't each cost a pass over the index", async () => {
  const at = await zoned();
  const parents = Array.from({ length: 40 }, (_, number) => `shop${number}.test`);
  const below = parents.flatMap((parent) => [`www.${parent}`, `a.b.${parent}`]);
  await at.add([...below, 'www.myshop1.test']);
  const { serial } = await at.whole(await at.find());
  for (const domain of parents) await at.run('allow', { id: at.profile.id, domain });
  const passes = vi.spyOn(Segment.prototype, 'namesBelow');
  const { removed, added } = await at.zones.difference(await at.find(), serial);
  expect([[...removed].sort(), added.toSorted()]).toEqual([below.sort(), parents.map((name) => `!${name}`).sort()]);
  expect(passes).not.toHaveBeenCalled();
});

test('long differences are worked out one at a time, and once for all who ask the same', async () => {
  const at = await zoned();
  const other = await at.run('add', { name: 'other', email: 'bob@example.org' });
  await at.add(names(10));
  const later = at.zones.serialOf(await at.find());
  await at.add(names(10_100));
  const [own, others] = [await at.find(), await at.find(other.zone)];
  const { readTo } = Past.prototype;
  const readers = [];
  vi.spyOn(Past.prototype, 'readTo').mockImplementation(function (seq) {
    if (readers.at(-1) !== this) readers.push(this);
    return readTo.call(this, seq);
  });
  const { serial } = at.profile;
  const differences = await Promise.all([
    ...Array.from({ length: 5 }, () => at.zones.difference(own, serial)),
    at.zones.difference(own, later),
    at.zones.difference(others, serial),
  ]);
  expect(differences.map(({ added }) => added.length)).toEqual([...Array(5).fill(10_100), 10_090, 10_100]);
  // The other profile has the same filter and no entries, so it shares the first profile's difference.
  expect(readers.length).toBe(2);
});
