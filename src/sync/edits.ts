import type { ListFormat, ThreatRecord } from '../client/index.js';
import { WRITERS } from '../formats/writers/lists.js';
import type { Filter } from './options.js';
import type { Lines } from './patch.js';

/** This bounds the memory. Further behind, the whole list is the shorter way. */
export const MOST_LINES: number = 100_000;
const NAME: RegExp = /^[\w.-]{1,253}$/;

export interface Change {
  action: 'added' | 'updated' | 'removed';
  threat: ThreatRecord;
}

/** The changes that wait to be written, as the lines of one format and filter. The last word on a line stands. */
export class Edits {
  private readonly waiting = new Map<string, boolean>();

  constructor(
    private readonly format: ListFormat,
    private readonly filter: Filter,
  ) {}

  get size(): number {
    return this.waiting.size;
  }

  /** False if the change can't be taken, which leaves only the whole list. */
  note({ action, threat: { domain, type, confidence } }: Change): boolean {
    const { line, breaksOn } = WRITERS[this.format];
    const { type: types = type, min_confidence: least = 0 } = this.filter;
    if (![types].flat().includes(type)) return true;
    if (!NAME.test(domain)) return false;
    if (breaksOn?.(domain) || (action === 'updated' && least === 0)) return true;
    // In hundredths, as the server compares them.
    const wanted = action !== 'removed' && Math.round(confidence * 100) >= Math.ceil(least * 100 - 1e-9);
    // A new threat can't be in the file yet.
    if (action === 'added' && !wanted) return true;
    for (const each of line(domain, type).split(/(?<=\n)/)) {
      // To the end, where the server has a name that came back.
      if (action === 'added') this.waiting.delete(each);
      this.waiting.set(each, wanted);
    }
    return this.waiting.size <= MOST_LINES;
  }

  /** Hands the lines to `write`, and forgets them if it succeeds. More may be noted meanwhile. */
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
