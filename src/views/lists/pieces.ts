import { setImmediate as nextTurn } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { Turns } from '../../core/event-loop.js';
import { type Checked, check, deflatePiece } from '../../publish/lists/gzip.js';
import { histogramOf, isWhole, keyOf, render, type Selection } from '../../publish/lists/selection.js';
import type { Part } from './snapshots.js';

const MOST_BYTES = 64 * 2 ** 20;
const MOST_FACTS = 20_000;

export interface Facts extends Checked {
  leftOut: number;
  zippedSize?: number;
}

/**
 * Parts as lists show them. Whatever is dropped from here can be made again, to the same bytes, so a download never
 * has to hold its whole list and memory doesn't depend on how many lists are asked for.
 */
export class Pieces {
  private readonly bytes = new LRUCache<string, Buffer>({
    maxSize: MOST_BYTES,
    sizeCalculation: (bytes) => bytes.length + 1000,
  });
  private readonly facts = new LRUCache<string, Facts>({ max: MOST_FACTS });
  private readonly histograms = new LRUCache<string, Uint16Array>({ max: MOST_FACTS });
  private readonly turns = new Turns();

  factsOf(part: Part, selection: Selection): Facts | Promise<Facts> {
    const key = keyOf(part, selection);
    return this.facts.get(key) ?? this.inTurn(() => this.facts.get(key) ?? this.make(part, selection).facts);
  }

  plain(part: Part, selection: Selection): Buffer | Promise<Buffer> {
    if (isWhole(selection)) return part.names;
    return this.bytes.get(keyOf(part, selection)) ?? this.inTurn(() => this.plainNow(part, selection));
  }

  zipped(part: Part, selection: Selection): Buffer | Promise<Buffer> {
    const key = `${keyOf(part, selection)} gzip`;
    const make = async (): Promise<Buffer> => {
      const zipped = await deflatePiece(this.plainNow(part, selection));
      this.bytes.set(key, zipped);
      // Who wants it zipped seldom wants it plain too.
      this.bytes.delete(keyOf(part, selection));
      return zipped;
    };
    return this.bytes.get(key) ?? this.inTurn(() => this.bytes.get(key) ?? make());
  }

  histogram(part: Part, selection: Selection): Uint16Array | Promise<Uint16Array> {
    const key = keyOf(part, selection);
    return (
      this.histograms.get(key) ??
      this.inTurn(() => {
        const histogram = histogramOf(part, selection);
        this.histograms.set(key, histogram);
        return histogram;
      })
    );
  }

  private plainNow(part: Part, selection: Selection): Buffer {
    return this.bytes.get(keyOf(part, selection)) ?? this.make(part, selection).bytes;
  }

  private make(part: Part, selection: Selection): { bytes: Buffer; facts: Facts } {
    const key = keyOf(part, selection);
    const { bytes, leftOut } = render(part, selection);
    const facts = this.facts.get(key) ?? { ...check(bytes), leftOut };
    this.facts.set(key, facts);
    if (!isWhole(selection)) this.bytes.set(key, bytes);
    return { bytes, facts };
  }

  /** One piece at a time, with other requests let in between. */
  private inTurn<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    return this.turns.take(() => nextTurn().then(work));
  }
}
