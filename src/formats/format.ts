import type { Entry } from '../core/entry.js';
import { LINE_END } from './input/lines.js';

/** The start of a file, which is all that telling formats apart may look at. */
export interface Sample {
  text: string;
  /** Whole lines only. */
  lines: string[];
  /** The file's path or URL, if it is known. */
  path?: string;
  /** A table's column of names, as the user gave it. */
  column?: string;
  /** The headings of a table that has none, as the catalogue gives them. */
  columns?: readonly string[];
  /** Its user says that it is a list, as by subscribing to it, so no column is doubted. */
  isList?: boolean;
  /** It is the text of a mail, a web page, a PDF or a sheet, in which a name needs an outright mark to be listed. */
  isDocument?: boolean;
}

export type Reread = () => Promise<AsyncIterable<string>>;

export interface Format {
  name: string;
  unit: 'line' | 'record';
  detect(sample: Sample): boolean;
  /**
   * A bad entry is a value with a position. Only a bad stream throws.
   * `reread` gives the text again from its start, for what stands after the entries that it is about.
   */
  read(text: AsyncIterable<string>, sample: Sample, notes: Set<string>, reread: Reread): AsyncIterable<Entry[]>;
}

export const SAMPLE_SIZE: number = 128 * 1024;

export function sampleOf(start: string): Sample {
  const text = start.slice(0, SAMPLE_SIZE);
  const lines = text.split(LINE_END);
  return { text, lines: start.length >= SAMPLE_SIZE ? lines.slice(0, -1) : lines };
}
