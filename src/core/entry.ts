import type { Claim } from './claim.js';

/** A claim as a reader found it in a file, not yet normalised. */
export interface Entry extends Claim {
  /** The entry's position in the file: a line number, or a record number in JSON. */
  line: number;
  /** The name, URL or address as written; for a skipped entry, the text to show. */
  value: string;
  /** If set, the entry is skipped, and this says why. */
  skip?: string;
  /** If set, nothing marks the entry as a threat, so it goes to review. The text is the entry's line, or a reason. */
  doubt?: string;
  /** The entry is evidence against its URL, and not against the URL's host. */
  sparesHost?: boolean;
}

/** An opened list of entries. */
export interface Reading {
  format: string;
  unit: 'line' | 'record';
  entries: AsyncIterable<Entry[]>;
  /** Remarks for the user about how the file was read. The set is complete once `entries` has ended. */
  notes: Set<string>;
}
