import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Client } from '../../src/client/client.js';
import { decide } from '../../src/core/decide.js';
import { isWithin, lineageOf } from '../../src/core/domain.js';
import { Overlay } from '../../src/core/overlay.js';
import { MINUTE } from '../../src/core/time.js';
import { withdrawSource } from '../../src/ingest/sources.js';
import { Zones } from '../../src/publish/zones/zones.js';
import { ListCopy } from '../../src/sensor/list-copy.js';
import { findSource } from '../../src/store/sources.js';
import { PASSWORD, visitor } from '../support/dashboard.js';
import { fuzz, PATIENT } from '../support/fuzz.js';
import { operate } from '../support/operate.js';
import { publisherOn } from '../support/publisher.js';
import { service } from '../support/service.js';

const NAMES = [
  'a.test',
  'b.a.test',
  'c.b.a.test',
  'd.c.b.a.test',
  'e.d.c.b.a.test',
  'x.b.a.test',
  'y.x.a.test',
  'z.test',
  'q.p.z.test',
];
const name = fc.constantFrom(...NAMES);
const source = fc.constantFrom('one', 'two', 'secret');
const step = fc.oneof(
  {
    weight: 5,
    arbitrary: fc.record({
      source,
      name,
      type: fc.constantFrom('malware', 'malware', 'crawler'),
      confidence: fc.constantFrom(0.6, 0.9),
    }),
  },
  { weight: 1, arbitrary: fc.record({ withdraw: source }) },
  {
    weight: 6,
    arbitrary: fc.record({
      operation: fc.constantFrom('allow', 'block', 'allow --remove', 'block --remove'),
      name,
      ofParent: fc.boolean(),
    }),
  },
);

/** A zone decides a name by its own entry, or by the wildcard of its closest ancestor that exists in the zone's tree. */
function blocks(zone, asked) {
  const closest = lineageOf(asked).find((parent) => zone.some((entry) => isWithin(entry.replace('!', ''), parent)));
  return zone.includes(closest);
}

/** How the readers of each format take its lines. Each gives whether a name is blocked. */
const READERS = {
  adblock(text, asked) {
    const has = (before, after) => lineageOf(asked).some((name) => text.includes(`\n${before}${name}^${after}\n`));
    const isImportant = [...text.matchAll(/^\|\|(\S+)\^\$important(?:,denyallow=(\S+))?$/gm)].some(
      ([, own, except = '']) => isWithin(asked, own) && !except.split('|').some((allowed) => isWithin(asked, allowed)),
    );
    return isImportant || (has('||', '') && !has('@@||', ''));
  },
  dnsmasq: (text, asked) => nearestLine(text, asked, (name) => `server=/${name}/`) === '',
  unbound: (text, asked) => nearestLine(text, asked, (name) => `local-zone: "${name}." `) === 'always_nxdomain',
};

function nearestLine(text, asked, startOf) {
  const lines = text.split('\n');
  return lineageOf(asked)
    .map(startOf)
    .flatMap((start) => lines.filter((line) => line.startsWith(start)).map((line) => line.slice(start.length)))[0];
}

async function play(steps) {
  const at = await service();
  const run = (operation, input) => operate(at, `profiles ${operation}`, input);
  const parent = await run('add', { name: 'parent', email: 'ann@example.org', type: ['malware'], min_confidence: 0.7 });
  const { id, zone: zoneName, token } = await run('add', { name: 'p', email: 'ann@example.org', parent: parent.id });
  const node = async () => {
    const publisher = await publisherOn(at.store, at.clock);
    at.nodes.add(publisher);
    return new Zones(at.store, publisher, at.clock);
  };
  const whole = async (zones) => {
    const { serial, names } = await zones.whole(zones.find(zoneName));
    let text = '';
    for await (const bytes of names) text += bytes;
    return { serial, names: text.split('\n').slice(0, -1).sort() };
  };
  const zones = await node();
  const owner = visitor(at);
  await owner.ok('POST /app/invite/accept', {
    token: (await operate(at, 'accounts invite', { email: 'ann@example.org' })).link.split('#')[1],
    password: PASSWORD,
  });
  const sensor = await operate(at, 'sensors add', { name: 'site', email: 'ann@example.org', profile: id });
  const [client, copy] = [new Client({ server: at.url(), key: sensor.token }), new ListCopy(at.clock)];
  const [ownEntries, parentsEntries] = [new Map(), new Map()];
  const editions = [await whole(zones)];

  for (const { source, name, type, confidence, withdraw, operation, ofParent } of steps) {
    const entries = ofParent ? parentsEntries : ownEntries;
    if (source)
      await at.add(`domain,confidence\n${name},${confidence}`, {
        source,
        type,
        audience: source === 'secret' ? 'internal' : undefined,
      });
    else if (operation)
      await run(operation, { id: ofParent ? parent.id : id, domain: name }).then(
        ({ entry }) => (entry ? entries.set(name, entry.kind) : entries.delete(name)),
        (error) => expect(error.message).toMatch(/This profile/),
      );
    else if (await findSource(at.store, withdraw))
      await withdrawSource(at.ingest, await findSource(at.store, withdraw));
    const now = await whole(zones);
    const last = editions.at(-1);
    expect(now.serial > last.serial || (now.serial === last.serial && `${now.names}` === `${last.names}`)).toBe(true);
    expect(new Set(now.names).size).toBe(now.names.length);
    for (const old of [editions[0], editions[editions.length >> 1], last]) {
      const { serial, removed, added } = await zones.difference(zones.find(zoneName), old.serial);
      expect(removed.filter((gone) => !old.names.includes(gone))).toEqual([]);
      expect({ serial, names: [...old.names.filter((kept) => !removed.includes(kept)), ...added].sort() }).toEqual(now);
    }
    editions.push(now);

    await at.publish();
    const listed = (await at.call(`/blocklist.txt?token=${token}`)).text.split('\n').slice(0, -1);
    const file = (await at.call(`/v1/lists/rpz?token=${token}`)).text;
    const inFile = [...file.matchAll(/^([a-z]\S*) CNAME (rpz)?/gm)].map(([, own, passes]) =>
      passes ? `!${own}` : own,
    );
    expect(inFile.sort()).toEqual(now.names);

    const threats = (await at.threats('public')).filter(({ status }) => status === 'active');
    const inherited = [...parentsEntries].filter(([domain]) => !lineageOf(domain).some((own) => ownEntries.has(own)));
    const overlay = new Overlay(
      '',
      [...ownEntries, ...inherited].map(([domain, kind]) => ({ domain, kind })),
    );
    const decided = (asked) =>
      decide({ types: ['malware'], minConfidence: 0.7, overlay }, asked, (own) =>
        threats.find(({ value }) => value === own),
      );
    const texts = {};
    for (const format in READERS) texts[format] = (await at.call(`/v1/lists/${format}?token=${token}`)).text;
    await copy.refresh(client, (await client.sensorOrders()).profile, new AbortController().signal);
    for (const asked of NAMES.flatMap((own) => [own, `other.${own}`])) {
      const { outcome, listing } = decided(asked);
      const isBlocked = outcome === 'blocked';
      expect(blocks(now.names, asked), `zone: ${asked}`).toBe(isBlocked);
      for (const format in READERS)
        expect(READERS[format](texts[format], asked), `${format}: ${asked}`).toBe(isBlocked);
      // A plain list can't open a name below a blocked parent, but it never has the allowed name itself.
      if (outcome === 'allowed') expect(listed).not.toContain(asked);
      else
        expect(
          listed.some((entry) => isWithin(asked, entry)),
          `domains: ${asked}`,
        ).toBe(isBlocked);
      expect(copy.listingFor(asked, at.clock() / 1000)?.domain, `sensor: ${asked}`).toBe(
        isBlocked ? listing?.value : undefined,
      );
    }
    const asked = name ?? 'a.test';
    const { profiles } = await owner.ok('GET /app/check', { name: asked });
    const pages = [
      (await run('explain', { id, domain: asked })).blocked,
      profiles.find((own) => own.id === id)?.blocked ?? false,
    ];
    expect(pages).toEqual(Array(2).fill(decided(asked).outcome === 'blocked'));
    // The check page answers only so many questions a minute.
    at.pass(MINUTE);
  }
  expect(await whole(await node())).toEqual(editions.at(-1));
  await at.stop();
}

test(
  'lists, zones and their differences, a sensor and both pages that explain a block all agree with decide, for a profile with a parent, on every node',
  PATIENT,
  () => fuzz(4, fc.asyncProperty(fc.array(step, { minLength: 30, maxLength: 30 }), play), { endOnFailure: true }),
);
