import type { Entry } from '../core/entry.js';
import { LINE_END } from './input/lines.js';

/** The start of a file. Format detection may look only at this. */
export interface Sample {
  text: string;
  /** Whole lines only. */
  lines: string[];
  /** The file's path or URL, if it is known. */
  path?: string;
  /** A table's column of names, as the user gave it. */
  column?: string;
  /** The headings that the catalogue supplies for a table without a header. */
  columns?: readonly string[];
  /** The user has said that the file is a list of threats, for example by subscribing to it as a feed. */
  isList?: boolean;
  /**
   * The text is from a mail, web page, PDF or sheet. A name in it is listed only if it is plainly marked as a threat.
   */
  isDocument?: boolean;
}

export type Reread = () => Promise<AsyncIterable<string>>;

export interface Format {
  name: string;
  unit: 'line' | 'record';
  detect(sample: Sample): boolean;
  /**
   * A bad entry is returned with its position and a reason, and only a bad stream throws. `reread` gives the text again
   * from its start, for readers that need something, such as a TLP footer, that comes after the entries.
   */
  read(text: AsyncIterable<string>, sample: Sample, notes: Set<string>, reread: Reread): AsyncIterable<Entry[]>;
}

export const SAMPLE_SIZE: number = 128 * 1024;

export function sampleOf(start: string): Sample {
  const text = start.slice(0, SAMPLE_SIZE);
  const lines = text.split(LINE_END);
  return { text, lines: start.length >= SAMPLE_SIZE ? lines.slice(0, -1) : lines };
}
