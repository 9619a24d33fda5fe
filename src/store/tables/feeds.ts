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
  /** Null if the feed uses the URL from the catalogue. */
  url: string | null;
  type: ThreatType | null;
  /**
   * Set for a feed that reports no threats. It is the kind of protection that the feed gives the guard, `network` for a
   * table of network owners, or `candidates` for a list of new names.
   */
  protects: FeedRole | null;
  /** For a list of address ranges, the label that the feed gives those ranges. */
  label: AddressLabel | null;
  recentOnly: 0 | 1;
  interval: number;
  /** An HTTP header to send, as `Name: value`. It is a secret, but can't be hashed because it has to be sent. */
  header: string | null;
  encoding: string | null;
  /** For a feed that is a table, the heading or number of the column that has the names. */
  columnName: string | null;
  /** The confidence that the operator has set, which overrides the catalogue's. */
  confidence: number | null;
  ignoreTlp: 0 | 1;
  /** How long after its date an entry ends. Null means the usual limit for the feed, and 0 means none. */
  maxAge: number | null;
  etag: string | null;
  lastModified: string | null;
  /** The digest of the download that the stored evidence matches, or null if there is no such download. */
  digest: string | null;
  /** Where the last pull of a TAXII collection or a certificate log ended, as JSON. */
  position: string | null;
  lastGoodAt: number | null;
  lastError: string | null;
  failures: number;
  /** How long the service has been running since the first of these `failures`. */
  failingFor: number;
  nextPullAt: number;
  /** When `nextPullAt` was set. */
  scheduledAt: number;
  entries: number;
  /** How many of the feed's names were held, and how many were allowed, as of the last pull. */
  held: number;
  allowed: number;
  /**
   * As of the last hourly count: how many of the feed's names no other source has, and how many lookups of its names
   * were blocked.
   */
  uniqueNames: number;
  blocks: number;
  /** Whether `uniqueNames` and `blocks` have been counted since the feed's first good pull. */
  isCounted: 0 | 1;
  skipped: number;
  /**
   * `pullId` identifies the pull that the feed's stored steps belong to. While the steps are being applied,
   * `unfinished` has the fields to save at the end of the pull, as JSON.
   */
  pullId: string | null;
  unfinished: string | null;
}

/** One part of a stored step of a feed pull. See ingest/feed-steps.ts. */
export interface FeedStepPart {
  sourceId: number;
  step: number;
  part: number;
  content: string;
}
