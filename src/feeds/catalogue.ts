import type { AddressLabel } from '../core/address-labels.js';
import { isProtective } from '../core/address-labels.js';
import type { ThreatType } from '../core/threat.js';
import type { FeedRole } from '../store/tables/feeds.js';
import { CATALOGUE } from './catalogue-entries.js';

export { CATALOGUE };

export interface CatalogueFeed {
  name: string;
  title: string;
  /** With `KEY` in it where the publisher wants one. */
  url: string;
  homepage: string;
  interval: number;
  /** `recommended` and `optional` feeds may be republished. `restricted` ones are for the operator's own network. */
  use: 'recommended' | 'optional' | 'restricted';
  terms: string;
  credit: string;
  /** For entries that state none. Without it, those are skipped. */
  type?: ThreatType;
  /** A list of innocent names or of addresses, for the guard, or the table of network owners. */
  protects?: FeedRole;
  label?: AddressLabel;
  /** It shows only what is new, so an entry that leaves it has not been cleared. */
  recentOnly?: true;
  /** Most of its entries can change from one pull to the next, so only a list that shrinks by half looks broken. */
  turnsOver?: true;
  /** Anyone can post to it, so it is trusted like a member's sensor and needs another source to agree. */
  open?: true;
  /** For a feed that is never pruned: how long after its date an entry ends. */
  maxAge?: number;
  /** The feed goes on in further files, whose names end in -1, -2 and so on. */
  isNumbered?: true;
  /** As `import --format` names it, and for a table with no header, its columns. */
  format?: string;
  columns?: readonly string[];
  /** Of every 10,000 of its names, how many other lists' maintainers have accepted as false positives. */
  falsePositives?: number;
  /** The feeds that it takes names from, and so is no second opinion on. */
  copies?: readonly string[];
  /** A restricted feed that needs no key, and adds much to the operator's own network. */
  isForOwnNetwork?: true;
  advice?: string;
}

/** Turned on together. */
export const BUNDLES: Record<string, (feed: CatalogueFeed) => boolean> = {
  recommended: ({ use }) => use === 'recommended',
  'own-network': ({ isForOwnNetwork }) => isForOwnNetwork === true,
};

/** The confidence below each rate of false positives. */
const CONFIDENCES: [below: number, confidence: number][] = [
  [1, 0.95],
  [3, 0.9],
  [8, 0.8],
  [Number.POSITIVE_INFINITY, 0.7],
];

/** Nothing for a feed that hasn't been measured, whose entries get the policy's default. */
export function confidenceOf({ falsePositives }: CatalogueFeed): number | null {
  return falsePositives === undefined ? null : (CONFIDENCES.find(([below]) => falsePositives < below)?.[1] ?? null);
}

/** What a feed that accuses nobody is for. Returns undefined for a feed of threats. */
export function purposeOf({
  protects,
  label,
}: {
  protects?: FeedRole | null;
  label?: AddressLabel | null;
}): string | undefined {
  if (protects === 'candidates') return protects;
  if (protects === 'network') return 'network owners';
  return label && !isProtective(label) ? 'labels' : protects ? 'protection' : undefined;
}

export function ownerOf({ name, copies = [] }: CatalogueFeed): string {
  return [name, ...copies].map((each) => `feed:${each}`).join(' ');
}

/** Publishers whose lists need a key or have non-commercial terms, whichever of their addresses is used. */
const RESTRICTED_PUBLISHERS =
  /^https?:\/\/(?:[^/]*[.@])?(?:(?:abuse\.ch|phishtank\.(?:com|org)|openphish\.com|bambenekconsulting\.com|phishing\.army)[:/]|raw\.githubusercontent\.com\/(?:openphish|stamparm\/(?:maltrail|trails))\/|github\.com\/stamparm\/trails\/)/i;

export function catalogueFeed(name: string): CatalogueFeed | undefined {
  return CATALOGUE.find((feed) => feed.name === name);
}

export function isRestrictedUrl(url: string): boolean {
  return RESTRICTED_PUBLISHERS.test(url);
}
