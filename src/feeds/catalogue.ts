import type { AddressLabel } from '../core/address-labels.js';
import { isProtective } from '../core/address-labels.js';
import type { ThreatType } from '../core/threat.js';
import type { FeedRole } from '../store/tables/feeds.js';
import { CATALOGUE } from './catalogue-entries.js';

export { CATALOGUE };

export interface CatalogueFeed {
  name: string;
  title: string;
  /** If the publisher requires a key in the URL, `KEY` marks its place. */
  url: string;
  homepage: string;
  interval: number;
  /** `recommended` and `optional` feeds may be republished. `restricted` ones are for the operator's own network. */
  use: 'recommended' | 'optional' | 'restricted';
  terms: string;
  credit: string;
  /** The type for entries that state none. If this is unset, such entries are skipped. */
  type?: ThreatType;
  /** Set if the feed doesn't list threats, but innocent names or addresses for the guard, or network owners. */
  protects?: FeedRole;
  label?: AddressLabel;
  /** The feed shows only recent entries, so one that drops out has not been found innocent. */
  recentOnly?: true;
  /**
   * Most entries can change from one pull to the next, so a pull is refused only if the feed's size more than halves.
   */
  turnsOver?: true;
  /** Anyone can post to this feed, so its names are listed only when another source reports them too. */
  open?: true;
  /** How long after its date an entry ends. This is set for feeds whose publisher never removes old entries. */
  maxAge?: number;
  /** The feed goes on in further files, whose names end in -1, -2 and so on. */
  isNumbered?: true;
  /** The format's name, as `import --format` takes it. `columns` gives the headings for a table without a header. */
  format?: string;
  columns?: readonly string[];
  /** How many in 10,000 of the feed's names other lists' maintainers have accepted as false positives. */
  falsePositives?: number;
  /** The feeds that this one copies names from. A name in both counts as having one source, not two. */
  copies?: readonly string[];
  /** A restricted feed that needs no key, and adds much to the operator's own network. */
  isForOwnNetwork?: true;
  advice?: string;
}

/** Groups of feeds that can be turned on with one name. */
export const BUNDLES: Record<string, (feed: CatalogueFeed) => boolean> = {
  recommended: ({ use }) => use === 'recommended',
  'own-network': ({ isForOwnNetwork }) => isForOwnNetwork === true,
};

/** Maps false positives per 10,000 names to a confidence. The first row whose limit is above the rate applies. */
const CONFIDENCES: [below: number, confidence: number][] = [
  [1, 0.95],
  [3, 0.9],
  [8, 0.8],
  [Number.POSITIVE_INFINITY, 0.7],
];

/** Returns null for a feed that hasn't been measured. Its entries then get the policy's default confidence. */
export function confidenceOf({ falsePositives }: CatalogueFeed): number | null {
  return falsePositives === undefined ? null : (CONFIDENCES.find(([below]) => falsePositives < below)?.[1] ?? null);
}

/** Names the purpose of a feed that doesn't list threats. Returns undefined for a feed of threats. */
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
