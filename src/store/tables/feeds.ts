import type { AddressLabel } from '../../core/address-labels.js';
import type { Protection } from '../../core/guard.js';
import type { ThreatType } from '../../core/threat.js';

export type FeedRole = Protection | 'network' | 'candidates';

/** A piece of the packed table of network owners. See core/networks.ts. */
export interface NetworksPart {
  part: number;
  sourceId: number;
  content: string;
}

export interface Feed {
  sourceId: number;
  /** Null for the catalogue's own address. */
  url: string | null;
  type: ThreatType | null;
  /** For a feed that accuses nobody: what it gives the guard, `network` for a table of network owners, or `candidates` for new names. */
  protects: FeedRole | null;
  /** For a list of addresses, the label that it gives them. */
  label: AddressLabel | null;
  recentOnly: 0 | 1;
  interval: number;
  /** `Name: value`. A secret that has to be sent, so it can't be hashed. */
  header: string | null;
  encoding: string | null;
  /** The table's column of names, by heading or number. */
  columnName: string | null;
  /** The operator's, in place of the catalogue's. */
  confidence: number | null;
  ignoreTlp: 0 | 1;
  /** How long after its date an entry ends. Null means the usual limit for the feed, and 0 means none. */
  maxAge: number | null;
  etag: string | null;
  lastModified: string | null;
  /** Of the body that the store agrees with. */
  digest: string | null;
  /** Where the last pull of a TAXII collection or a certificate log ended, as JSON. */
  position: string | null;
  lastGoodAt: number | null;
  lastError: string | null;
  failures: number;
  /** How long the service has run since the first of those failures. */
  failingFor: number;
  nextPullAt: number;
  /** When `nextPullAt` was set. */
  scheduledAt: number;
  entries: number;
  /** As of the last pull. */
  held: number;
  allowed: number;
  /** As of the last hourly count: the names that no other source has, and the blocks of its names. */
  uniqueNames: number;
  blocks: number;
  /** Whether `uniqueNames` and `blocks` have been counted since the feed's first good pull. */
  isCounted: 0 | 1;
  skipped: number;
  /** The pull that the feed's steps belong to and, while they are being taken, what to record at its end, as JSON. */
  pullId: string | null;
  unfinished: string | null;
}

/** A piece of one transaction's worth of a pull. See ingest/feed-steps.ts. */
export interface FeedStepPart {
  sourceId: number;
  step: number;
  part: number;
  content: string;
}
