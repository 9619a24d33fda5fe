import { lineageOf } from '../src/core/domain.js';
import { type Family, namesOf } from './corpus.js';

const CLEAN_CLIENTS = 100;
const LOOKUPS_EACH = 400;
const MOST_FAILURES = 60;
const SPAN = 3600;

interface Query {
  second: number;
  client: string;
  name: string;
  resolves: boolean;
}

export interface Traffic {
  /** A dnsmasq log, without log-queries=extra. */
  log: string;
  /** Each family's live name, and its parents. */
  live: Map<string, Family>;
}

/** A seeded generator, so that a run can be repeated. */
function randomFrom(seed: number): () => number {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

/** An hour at a made-up site, from real names: one infected client for each family, among clean ones and awkward ones. */
export function simulate(infections: Family[], seed: number, mostFailures: number = MOST_FAILURES): Traffic {
  const random = randomFrom(seed);
  const pick = <Item>(items: Item[]): Item => items[Math.floor(random() * items.length)] as Item;
  const letters = (count: number): string =>
    Array.from({ length: count }, () => pick([...'abcdefghijklmnopqrstuvwxyz'])).join('');
  const popular = namesOf('names/benign-umbrella-top10k.json');
  // The half that the model was not trained on.
  const obscure = namesOf('names/benign-opendns-random10k.txt').filter((_, index) => index % 2 === 1);
  const dead = new Set(obscure.filter(() => random() < 0.1));
  const queries: Query[] = [];

  function browse(client: string, lookups: number): void {
    for (let count = 0; count < lookups; count++) {
      const ask = (name: string, resolves: boolean): unknown =>
        queries.push({ second: random() * SPAN, client, name, resolves });
      const [chance, site] = [random(), pick(obscure)];
      if (chance < 0.6) ask(pick(popular), true);
      else if (chance < 0.94) ask(random() < 0.5 ? site : `www.${site}`, !dead.has(site));
      else if (chance < 0.95) ask(`${letters(1)}${site.slice(1)}`, false);
      else if (chance < 0.96)
        for (const _ of [1, 2, 3])
          ask(`${letters(7 + Math.floor(random() * 9))}${pick(['', '.lan', '.corp.example.com'])}`, false);
      else if (chance < 0.97) ask(`${pick(popular)}.corp.example.com`, false);
      else if (chance < 0.98) ask(`${count % 256}.113.0.203.${pick(['in-addr.arpa', 'zen.spamhaus.org'])}`, false);
      else ask(`d${letters(13)}.cloudfront.net`, random() < 0.8);
    }
  }

  function crawl(client: string, sites: string[], deadShare: number): void {
    for (const [index, name] of sites.entries())
      queries.push({ second: index, client, name, resolves: random() > deadShare });
  }

  function infect(client: string, failures: string[], liveName: string | undefined): void {
    const start = random() * (SPAN - 200);
    for (const [step, name] of failures.entries())
      queries.push({ second: start + 3 * step, client, name, resolves: false });
    if (liveName) queries.push({ second: start + 3 * failures.length, client, name: liveName, resolves: true });
    browse(client, LOOKUPS_EACH);
  }

  for (let index = 0; index < CLEAN_CLIENTS; index++) browse(`10.0.0.${index + 1}`, LOOKUPS_EACH);
  browse('10.0.1.1', 50 * LOOKUPS_EACH);
  crawl('10.0.1.2', obscure.slice(0, 3000), 0.5);
  crawl('10.0.1.3', obscure.toSorted().slice(0, 3000), 0.7);
  crawl(
    '10.0.1.4',
    obscure.filter((name) => /\.(?:de|ru)$/.test(name)).sort((a, b) => a.slice(-2).localeCompare(b.slice(-2))),
    0.7,
  );

  const live = new Map<string, Family>();
  for (const [index, family] of infections.entries()) {
    const from = Math.floor(random() * Math.max(1, family.names.length - mostFailures));
    const tried = family.names.slice(from, from + mostFailures + 1);
    const liveName = tried.pop() ?? '';
    infect(`10.0.2.${index + 1}`, tried, liveName);
    // Most infections find nothing, and what their users browse next must not be blamed.
    infect(`10.0.3.${index + 1}`, tried, undefined);
    for (const name of lineageOf(liveName)) live.set(name, family);
  }

  const lines = queries
    .sort((a, b) => a.second - b.second)
    .map(({ second, client, name, resolves }) => {
      const prefix = `Mar  4 ${new Date(second * 1000).toISOString().slice(11, 19)} dnsmasq[1]: `;
      return `${prefix}query[A] ${name} from ${client}\n${prefix}reply ${name} is ${resolves ? '203.0.113.7' : 'NXDOMAIN'}\n`;
    });
  return { log: lines.join(''), live };
}
