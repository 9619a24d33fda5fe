import { crc32 } from 'node:zlib';
import { groupBy } from '../collections.js';
import { type HostParts, partsOfHost } from '../host-parts.js';
import { isPartOfEnglishWord } from '../spelling/english.js';
import { suffixChance } from '../spelling/ordinary.js';
import { DAY } from '../time.js';
import {
  ANY_SUFFIX,
  fitsPattern,
  formatPattern,
  isForTenants,
  isTooWide,
  maskedParts,
  type NamePattern,
  rarityOf,
  SHORTEST_FIXED,
} from './pattern.js';
import { PatternIndex } from './pattern-index.js';

// The first step of learning campaigns: finds every pattern that enough listed sites share and innocent names seldom
// fit.

/** A listed name, split and masked. */
export interface Example<Listed> extends HostParts {
  /** The registered name or the platform's tenant. A pattern's size is the number of different sites that fit it. */
  site: string;
  listed: Listed;
}

export interface Proposal<Listed> {
  pattern: NamePattern;
  /** The names that fit the pattern, one for each site. */
  members: Example<Listed>[];
}

/** Patterns are learned from the listings of this period, and from at most `MOST_LEARNED` of each type, the newest. */
export const LEARNED_FROM: number = 90 * DAY;
export const MOST_LEARNED: number = 50_000;

const END_LENGTHS = [5, 7, 9, 12];
const SHORTEST_WORD = 5;
const LONGEST_FIXED = 63;
/** One site with thousands of hosts would cost time and teach nothing more. */
const MOST_HOSTS_OF_A_SITE = 20;
/** The thresholds were set on samples of up to this many sites. In a larger sample, more sites share a text by chance. */
const USUAL_SAMPLE = 20_000;
/** A suffix counts as common if more than this share of innocent names have it. */
const COMMON_SUFFIX = 0.02;

const SEED_SLOTS: number = 2 ** 22;

/** Two sites may share a text by chance, so a pattern with only two sites needs a score this much higher. */
const PAIR_PENALTY = 4;

/**
 * How many sites a pattern needs, and how high its score must be. These figures come from `npm run evaluate -- warning-tuning`.
 * Innocent subdomains are mostly the same few words, so an odd subdomain says more than an odd label does.
 */
function barFor(pattern: NamePattern): { sites: number; score: number } {
  const { part, fixed, isAtStart, isAtEnd, suffix } = pattern;
  const isOpen = suffix === ANY_SUFFIX;
  if (part === 'subdomain') return { sites: 2, score: (isAtStart || isAtEnd ? 11 : 14) + (isOpen ? 4 : 0) };
  if (isForTenants(pattern)) return { sites: 3, score: isAtStart || (isAtEnd && /^[#-]/.test(fixed)) ? 21 : 27 };
  if (isAtStart && !isOpen && fixed.endsWith('-') && suffixChance(suffix) <= COMMON_SUFFIX)
    return { sites: 5, score: 21 };
  return { sites: 3, score: (isAtStart ? 26 : 30) + (isOpen ? 2 : 0) };
}

export function proposePatterns<Listed extends { value: string }>(listings: readonly Listed[]): Proposal<Listed>[] {
  const sites = groupBy(listings.flatMap(exampleOf), ({ site }) => site);
  const hostsBySite = [...sites.values()].map((hosts) => hosts.slice(0, MOST_HOSTS_OF_A_SITE));
  const index = new PatternIndex(
    sharedSeeds(hostsBySite).map((pattern): Proposal<Listed> => ({ pattern, members: [] })),
  );
  for (const host of hostsBySite.flat())
    for (const { members } of index.findAllIn(host)) if (members.at(-1)?.site !== host.site) members.push(host);
  const weight = Math.min(1, USUAL_SAMPLE / sites.size);
  return index.items
    .flatMap(withEachSuffix)
    .filter(({ members }) => members.length > 1)
    .map(withWholeWords)
    .filter(({ pattern, members }) => {
      const { sites: fewest, score } = barFor(pattern);
      const size = members.length * weight;
      return (
        size >= fewest &&
        rarityOf(pattern) + 2 * Math.log(size) - (size < 3 ? PAIR_PENALTY : 0) >= score &&
        !isTooWide(pattern) &&
        !isPlainEnglish(pattern)
      );
    });
}

function exampleOf<Listed extends { value: string }>(listed: Listed): Example<Listed>[] {
  const parts = partsOfHost(listed.value);
  if (!parts) return [];
  // The fields are spelled out, because an object that is made by spreading takes three times the memory.
  const { subdomain, label, suffix } = maskedParts(parts);
  return [{ subdomain, label, suffix, site: `${parts.label}.${parts.suffix}`, listed }];
}

/**
 * Finds the seeds (candidate patterns) that at least two sites suggest. The first site only sets a flag in a hash
 * table, so that no text is stored for the millions of seeds that occur once.
 */
function sharedSeeds(hostsBySite: readonly HostParts[][]): NamePattern[] {
  const isSeen = new Uint8Array(SEED_SLOTS);
  const shared = new Map<string, NamePattern>();
  for (const hosts of hostsBySite) {
    for (const [text, seed] of new Map(hosts.flatMap(seedsOf).map((own) => [formatPattern(own), own]))) {
      const slot = crc32(text) % SEED_SLOTS;
      if (isSeen[slot]) shared.set(text, seed);
      isSeen[slot] = 1;
    }
  }
  return [...shared.values()];
}

/** The candidate patterns in a host: its subdomain and its label, their starts and ends, words, and pairs of words. */
function seedsOf(host: HostParts): NamePattern[] {
  const seeds: NamePattern[] = [];
  for (const part of ['subdomain', 'label'] as const) {
    const text = host[part];
    const add = (fixed: string, isAtStart: boolean, isAtEnd: boolean): void => {
      // A dot at either end would make the pattern's text hard to read.
      if (fixed.length >= SHORTEST_FIXED && fixed.length <= LONGEST_FIXED && !/^\.|\.$/.test(fixed))
        seeds.push({ part, fixed, isAtStart, isAtEnd, suffix: ANY_SUFFIX });
    };
    add(text, true, true);
    for (const length of END_LENGTHS.filter((own) => own <= text.length)) {
      add(text.slice(0, length), true, false);
      add(text.slice(-length), false, true);
    }
    const pieces = text.split(/([.#-]+)/);
    if (pieces[1]) add(`${pieces[0]}${pieces[1]}`, true, false);
    for (let at = 0; at < pieces.length; at += 2) {
      const [word = '', gap, next] = pieces.slice(at, at + 3);
      if (word.length >= SHORTEST_WORD) add(word, false, false);
      if (word && next) add(word + gap + next, false, false);
    }
  }
  return seeds;
}

/** Splits a proposal into one for each suffix that its members have, plus one for any suffix if there are several. */
function withEachSuffix<Listed>({ pattern, members }: Proposal<Listed>): Proposal<Listed>[] {
  const narrow = [...groupBy(members, ({ suffix }) => suffix)].map(([suffix, own]) => ({
    pattern: { ...pattern, suffix },
    members: own,
  }));
  // Tenants of platforms are named more freely than domains are, so they say little about labels elsewhere.
  const elsewhere = narrow.filter((own) => !isForTenants(own.pattern));
  return elsewhere.length > 1 ? [...narrow, { pattern, members: elsewhere.flatMap((own) => own.members) }] : narrow;
}

/** Adds the letters that all members have next to the fixed text, so that `eposc*` becomes `eposcard*`. */
function withWholeWords<Listed>({ pattern, members }: Proposal<Listed>): Proposal<Listed> {
  const { part, isAtStart, isAtEnd } = pattern;
  let { fixed } = pattern;
  const sample = members[0]?.[part] ?? '';
  let at = isAtEnd ? sample.length - fixed.length : sample.indexOf(fixed);
  const fitsAll = (longer: string): boolean =>
    longer.length <= LONGEST_FIXED && members.every((host) => fitsPattern(host, { ...pattern, fixed: longer }));
  while (
    !isAtEnd &&
    /[a-z]/.test(sample.charAt(at + fixed.length)) &&
    fitsAll(fixed + sample.charAt(at + fixed.length))
  )
    fixed += sample.charAt(at + fixed.length);
  while (!isAtStart && /[a-z]/.test(sample.charAt(at - 1)) && fitsAll(sample.charAt(at - 1) + fixed))
    fixed = sample.charAt(--at) + fixed;
  return { pattern: { ...pattern, fixed }, members };
}

/** Innocent sites everywhere use English words, so one such word is evidence only under a rare suffix or a platform. */
function isPlainEnglish(pattern: NamePattern): boolean {
  const { fixed, suffix } = pattern;
  const [word = '', ...others] = fixed.match(/[a-z]+/g) ?? [];
  const isDoubtful = !isForTenants(pattern) && (suffix === ANY_SUFFIX || suffixChance(suffix) > COMMON_SUFFIX);
  return others.length === 0 && isDoubtful && isPartOfEnglishWord(word);
}
