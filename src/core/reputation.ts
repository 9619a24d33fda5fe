import { siteOf } from './domain.js';
import type { Score } from './score.js';
import type { ThreatType } from './threat.js';
import { DAY } from './time.js';

export type Reputation = 'shared' | 'dangerous' | 'suspicious' | 'unknown';

/**
 * Anyone can point a domain at an innocent address, so DNS answers alone make an address dangerous only if listed names
 * of this many different sites resolve to it.
 */
const UNRELATED_THREATS = 3;
/** The score of an address that has no evidence of its own, and is judged only by the domains that link to it. */
const LINKED_SCORES = { dangerous: 0.6, suspicious: 0.2 } as const;
/** Ageing removes at most this share of a score. Half of that is gone after `HALF_LIFE`. */
const AGEING_SHARE = 0.3;
const HALF_LIFE: number = 14 * DAY;
/** A crawler is a nuisance, and seldom an attack. */
const CRAWLER_FACTOR = 0.5;

/** Collects what the domains that are linked to one address show about that address. */
export class LinkFacts {
  /** The time of the latest link, or 0 for none. */
  lastSeen: number = 0;
  private isTied: boolean = false;
  private readonly sites = new Set<string>();

  see(time: number): void {
    this.lastSeen = Math.max(this.lastSeen, time);
  }

  get isDangerous(): boolean {
    return this.isTied || this.sites.size >= UNRELATED_THREATS;
  }

  /** Records an active threat that is linked to the address. */
  addThreat(domain: () => string, isTied: boolean): void {
    this.isTied ||= isTied;
    if (!this.isDangerous) this.sites.add(siteOf(domain()));
  }
}

/** What is known of an address that isn't shared. */
export interface AddressFacts {
  /** The type that the address is listed as, or undefined if it isn't listed. */
  listedAs: ThreatType | undefined;
  /** The score of the evidence about the address and the ranges around it. */
  own: Score | undefined;
  lastSeen: number;
  links: LinkFacts;
}

export function reputationOf({ listedAs, lastSeen, links }: AddressFacts): Reputation {
  if ((listedAs && listedAs !== 'crawler') || links.isDangerous) return 'dangerous';
  return listedAs || lastSeen > 0 ? 'suspicious' : 'unknown';
}

/** From 0 to 1, rounded to two decimals. */
export function addressScore({ listedAs, own, links }: AddressFacts, now: number): number {
  const linked = links.isDangerous ? LINKED_SCORES.dangerous : links.lastSeen > 0 ? LINKED_SCORES.suspicious : 0;
  if (!own) return linked;
  const age = Math.max(0, now - Math.max(...own.counted.map(({ lastSeen }) => lastSeen)));
  const freshness = 1 - AGEING_SHARE * (1 - 2 ** (-age / HALF_LIFE));
  const harm = (listedAs ?? own.type) === 'crawler' ? CRAWLER_FACTOR : 1;
  return Math.max(linked, Math.round(100 * own.value * freshness * harm) / 100);
}
