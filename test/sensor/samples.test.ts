import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { fuzz, mangled } from '../support/fuzz.js';
import { eventsIn, wouldSend } from '../support/logs.js';
import { corpus, lacksCorpus } from '../support/needs.js';

const NOW = Date.UTC(2026, 5, 1);
const SAMPLES = readdirSync('test/sensor/logs').filter((name) => name.endsWith('.log'));
const linesOf = (name) => readFileSync(`test/sensor/logs/${name}`, 'utf8').trimEnd().split('\n');
const row = (...cells) => cells.flat().filter(Boolean).join(' ');
const at = (time) => new Date(time).toISOString();

// Not UTC, so that a time read in the wrong zone shows.
beforeAll(() => vi.stubEnv('TZ', 'Asia/Tokyo'));
afterAll(() => vi.unstubAllEnvs());

test.each(SAMPLES)('%s gives the events in the file beside it', async (sample) => {
  const { formats, queries, lookups, hostNames, findings } = eventsIn(linesOf(sample), NOW);
  expect(formats).not.toContain(undefined);
  const events = [
    row('format', [...new Set(formats)].join(', ')),
    ...queries.map(({ name, client, time }) => row('query', name, client, at(time))),
    ...lookups.map(({ outcome, name, client, aliases, addresses }) =>
      row(outcome, name, client, '->', aliases, addresses).replace(/ ->$/, ''),
    ),
    ...Object.entries(hostNames).map((pair) => row('host', pair)),
    ...findings.map(({ host, addresses, reason, time }) => row('finding', host, addresses, at(time), reason)),
  ];
  await expect(`${events.join('\n')}\n`).toMatchFileSnapshot(`logs/${sample.replace(/log$/, 'events')}`);
});

test('no format takes the lines of another, in one mixed log', () => {
  const apart = SAMPLES.flatMap((sample) => linesOf(sample).map((line) => [line, eventsIn([line]).formats[0]]));
  const pairs = apart.flatMap((first) => apart.flatMap((second) => [first, second]));
  expect(eventsIn(pairs.map(([line]) => line)).formats).toEqual(pairs.map(([, format]) => format));
});

test('a damaged line gives at most one query, with a name and a time', () => {
  const damaged = fc.constantFrom(...SAMPLES.flatMap(linesOf)).chain(mangled);
  fuzz(
    2000,
    fc.property(damaged, (line) => {
      const { queries } = eventsIn([line]);
      expect(queries.length).toBeLessThan(2);
      for (const { name, time } of queries) expect([typeof name, Number.isFinite(time)]).toEqual(['string', true]);
    }),
  );
});

describe.skipIf(lacksCorpus())('real logs', () => {
  test.each([
    ['caddy.log', 'Caddy'],
    ['traefik-json.log', 'Traefik'],
    ['pdns.log', 'PowerDNS Recursor'],
  ])('every request or query in %s is understood', async (name, format) => {
    // One line is a plugin's own.
    const text = readFileSync(corpus(`more-logs/${name}`), 'utf8').replace(/^DEBUG.*/m, '');
    expect(Object.keys((await wouldSend(text)).lines)).toEqual([format]);
  });
});
