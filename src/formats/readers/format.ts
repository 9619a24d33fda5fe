import type { Entry } from '../../core/entry.js';

/** The start of a file, which is all that telling formats apart may look at. */
export interface Sample {
  text: string;
  /** Whole lines only. */
  lines: string[];
}

export interface Format {
  name: string;
  unit: 'line' | 'record';
  detect(sample: Sample): boolean;
  /** A bad entry is a value with a position. Only a bad stream throws. */
  read(text: AsyncIterable<string>, sample: Sample, notes: Set<string>): AsyncIterable<Entry[]>;
}
