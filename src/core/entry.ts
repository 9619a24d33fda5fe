import type { ThreatType } from './threat.js';

/** What a reader found in a file, not yet normalised. */
export interface Entry {
  /** Where it stands: a line, or in JSON a record. */
  line: number;
  /** The name, URL or address as written; for a skipped entry, the text to show. */
  value: string;
  /** Why it says nothing that can be listed. */
  skip?: string;
  type?: ThreatType;
  confidence?: number;
  firstSeen?: number;
  /** When its source says that it stops being true. */
  validUntil?: number;
  addresses?: string[];
  compromised?: boolean;
}

/** An opened list of entries. */
export interface Reading {
  format: string;
  unit: 'line' | 'record';
  entries: AsyncIterable<Entry[]>;
  /** Things that the user should know and that cost no entry. Complete once `entries` has ended. */
  notes: Set<string>;
}
