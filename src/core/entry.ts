import type { Claim } from './claim.js';

/** A claim as a reader found it in a file, not yet normalised. */
export interface Entry extends Claim {
  /** Where it stands: a line, or in JSON a record. */
  line: number;
  /** The name, URL or address as written; for a skipped entry, the text to show. */
  value: string;
  /** Why it says nothing that can be listed. */
  skip?: string;
  /** Its line, if nothing marks it as a threat. It then goes to review. */
  doubt?: string;
  /** The entry is evidence against its URL, and not against the URL's host. */
  sparesHost?: boolean;
}

/** An opened list of entries. */
export interface Reading {
  format: string;
  unit: 'line' | 'record';
  entries: AsyncIterable<Entry[]>;
  /** Things that the user should know and that cost no entry. Complete once `entries` has ended. */
  notes: Set<string>;
}
