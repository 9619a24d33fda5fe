import type { ListFormat, ThreatRecord } from '../client/index.js';
import { WRITERS } from '../formats/writers/lists.js';
import type { Filter } from './options.js';
import type { Lines } from './patch.js';

/** This bounds the memory for waiting changes. With more lines than this, the whole list is downloaded instead. */
export const MOST_LINES: number = 100_000;
const NAME: RegExp = /^[\w.-]{1,253}$/;

export interface Change {
  action: 'added' | 'updated' | 'removed';
  threat: ThreatRecord;
}

/** The changes that wait to be written to the file, as lines in the file's format. A line's latest change wins. */
export class Edits {
  private readonly waiting = new Map<string, boolean>();

  constructor(
    private readonly format: ListFormat,
    private readonly filter: Filter,
  ) {}

  get size(): number {
    return this.waiting.size;
  }

  /** Records a change. Returns false if it can't be applied as an edit, so that the whole list must be downloaded. */
  note({ action, threat: { domain, type, confidence } }: Change): boolean {
    const { line, breaksOn } = WRITERS[this.format];
    const { type: types = type, min_confidence: least = 0 } = this.filter;
    if (![types].flat().includes(type)) return true;
    if (!NAME.test(domain)) return false;
    if (breaksOn?.(domain) || (action === 'updated' && least === 0)) return true;
    // Confidences are compared in hundredths, as the server compares them.
    const wanted = action !== 'removed' && Math.round(confidence * 100) >= Math.ceil(least * 100 - 1e-9);
    // A new threat that fails the filter needs no removal, because it can't be in the file yet.
    if (action === 'added' && !wanted) return true;
    for (const each of line(domain, type).split(/(?<=\n)/)) {
      // A name that is listed again moves to the end of the edits, because the server's list has such a name last.
      if (action === 'added') this.waiting.delete(each);
      this.waiting.set(each, wanted);
    }
    return this.waiting.size <= MOST_LINES;
  }

  /** Gives the waiting lines to `write`, and forgets them if it succeeds. Changes recorded meanwhile are kept. */
  async flush<Result>(write: (lines: Lines) => Promise<Result>): Promise<Result> {
    const lines = new Map(this.waiting);
    const result = await write(lines);
    for (const [line, wanted] of lines) if (this.waiting.get(line) === wanted) this.waiting.delete(line);
    return result;
  }

  clear(): void {
    this.waiting.clear();
  }
}
