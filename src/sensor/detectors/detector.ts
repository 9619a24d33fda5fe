import type { Campaigns } from '../../core/campaigns/campaigns.js';
import type { Guard } from '../../core/guard.js';
import type { Finding, Lookup, Query } from '../../formats/logs/events.js';
import type { LocalSite } from '../site.js';

export const DETECTORS = ['generated', 'lookalikes', 'campaigns'] as const;
export type DetectorName = (typeof DETECTORS)[number];

/** Looks at every lookup, on the site's own machine, in bounded memory. */
export interface Detector {
  /** Takes each query once, before its outcome is known. */
  hear?(query: Query): void;
  see?(lookup: Lookup): void;
  /** Reports the findings that it was holding back, if the log has been quiet for long enough or has `ended`. */
  settle?(ended: boolean): void;
}

export interface Dependencies {
  site: Pick<LocalSite, 'warn' | 'isHome' | 'monotonic'>;
  guard: Guard;
  isListed(name: string): boolean;
  campaigns(): Campaigns;
  report(finding: Finding): void;
}

/** An answer of private addresses alone comes from a sinkhole or the LAN, and shows no live site. */
export function isLive({ outcome, addresses }: Lookup, { site }: Dependencies): boolean {
  return outcome === 'resolved' && (!addresses || addresses.some((address) => !site.isHome(address)));
}

/** The domains whose imitations a sensor looks for, as the server last named them. */
export interface WatchedDomains {
  /** The domains that the operator watches. */
  watch: string[];
  /** The domains that the sensor's own account watches. An imitation of one is never reported as evidence. */
  ownWatch: string[];
  /** Names that the watchers have marked as their own. */
  ownNames: string[];
}
