import type { Claim } from '../claim.js';
import type { Evidence } from '../evidence.js';
import type { Hold } from '../hold.js';
import type { KnownRanges } from '../known-ranges.js';
import type { Normalised } from '../normalise.js';
import type { Policy } from '../policy.js';
import type { ProtectedNames } from '../protected-names.js';
import type { Prefixes } from '../range.js';
import type { Score } from '../score.js';
import type { ThreatType } from '../threat.js';
import type { KindName } from './names.js';

/**
 * What the guard attaches to a listing. A threat is listed anew when its proviso changes.
 * - `exact`: the URL is on a host that others use too, so its path and query must both match.
 * - `literal`: the same, and a client that also matches the URL's folder or the host's subdomains would block others.
 * - `scanner`: the address is a known research scanner's.
 */
export const PROVISOS = ['', 'exact', 'literal', 'scanner'] as const;
export type Proviso = (typeof PROVISOS)[number];

export interface Ruling {
  /** Why the value must stay off the list, or undefined if it may be listed. */
  hold?: Hold;
  proviso: Proviso;
}

export const PASSES: Ruling = { proviso: '' };

/** The parts of the guard that a kind may use. */
export interface Protections {
  names: ProtectedNames;
  ranges: KnownRanges;
  /** The operator's allow that keeps a value off the list, if there is one. */
  allowOver(value: string): string | undefined;
}

/** A pattern for stored values: its parts in order, with any text between them. `['', '.bad.test']` is `*.bad.test`. */
export type ValuePattern = readonly string[];

export interface ListedValue {
  value: string;
  type: ThreatType;
  proviso: Proviso;
}

/** All that differs between domains, URLs and addresses. A value is a text in its kind's canonical form. */
export interface Kind {
  name: KindName;
  /** The value of this kind that a text names, if there is one. `host` is what `normalise` made of the text. */
  parse(text: string, host: Normalised): string | undefined;
  /** Changes a claim that a file or a sensor made in `text` into a claim about a value of this kind. */
  adapt(claim: Claim, text: string): void;
  /** The domain name that a value is, or is on. */
  nameOf(value: string): string | undefined;
  /** The address or range that a value is, or is on. */
  addressOf(value: string): string | undefined;
  /** The value itself, and then the folders, names or ranges that contain it. `prefixes` says which sizes of range to try. */
  covering(value: string, prefixes: Prefixes): string[];
  /** Whether `listed`, which is one of the values that `covering` gave, makes `value` count as listed. */
  isListedBy(value: string, listed: ListedValue, ranges: KnownRanges): boolean;
  /** Patterns for the stored values that must be judged again when `value` is allowed, beside those that `covering` gives. */
  reachOfAllow(value: string): ValuePattern[];
  rule(value: string, protections: Protections): Ruling;
  /** What to look for in stored values when someone searches for a text. */
  searchText(typed: string): string;

  /** The type to list a value under. A kind without this method uses the type of the strongest evidence. */
  typeOf?(score: Score, proviso: Proviso, policy: Policy): ThreatType;
  /** Whether a listing must be replaced when its evidence comes to give another type. A kind without this method keeps the listing. */
  needsRelisting?(listed: ThreatType, now: ThreatType): boolean;
  /** How long a sighting stays strong evidence, for values that change hands. */
  freshFor?(value: string, ranges: KnownRanges): number;
  /** Whether a value that is too weak to list should wait for review. In a kind without this method, every weak value waits. */
  waitsForReview?(evidence: readonly Evidence[]): boolean;

  /** Threats of this kind make up the DNS blocklists and zones. */
  isInZones: boolean;
  /** The types of this kind's threats that the filtering resolver blocks by. */
  blocksAnswersAs: readonly ThreatType[];
  /** Every node keeps this kind's evidence in memory, because its lookups also use evidence that is too weak to list. */
  hasIndexedEvidence: boolean;
  sharing: KindSharing;
}

/** How a kind is written in STIX and MISP. Followers keep these ids and paths, so they must never change. */
export interface KindSharing {
  /** A number for the kind, which is part of the UUIDs of its MISP events. */
  number: number;
  collection: { id: string; alias: string; title: string };
  /** What the kind's values are called in titles, such as "domains". */
  nouns: string;
  mispFolder: string;
  mispType(type: ThreatType): string;
  stixPattern(value: string): string;
}
