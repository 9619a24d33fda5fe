import type { Outcome } from './alert.js';
import type { Report } from './claim.js';
import type { ThreatType } from './threat.js';

export interface Block {
  domain: string;
  count: number;
  seenAt: number;
}

export interface Answer {
  domain: string;
  addresses: readonly string[];
  seenAt: number;
}

/** Some lookups of one listed or detected name at a site. */
export interface Hit {
  domain: string;
  outcome: Outcome;
  /** The threat type that a detector, or a listed address, gave the name. */
  type?: ThreatType;
  count: number;
  /** The site numbers the clients of each name, so that they can be counted without being named. */
  clientNumbers: readonly number[];
  devices: readonly Device[];
  /** The name isn't listed. It was blocked because it resolved to an address that is listed as `type`. */
  isByAddress?: boolean;
  firstSeen: number;
  lastSeen: number;
}

/** Lookups of listed names for which a site sent only totals, and not the names. */
export interface Withheld extends Pick<Hit, 'count' | 'firstSeen' | 'lastSeen'> {
  domainCount: number;
  clientCount: number;
}

/** The valid items of one sensor's batch, normalised. */
export interface Observations {
  reports: Report[];
  blocks: Block[];
  answers: Answer[];
  hits: Hit[];
  withheld?: Withheld;
}

/** A client at a site. Its name is the one that DHCP gave it, or that it gave itself in a DoH or DoT address. */
export interface Device {
  address: string;
  name: string | null;
}
