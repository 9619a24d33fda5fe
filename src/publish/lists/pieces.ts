import { LRUCache } from 'lru-cache';
import type { Part } from '../../replica/index/parts.js';
import { FairQueue, type Requester } from './fair-queue.js';
import { type Checked, check, deflatePiece } from './gzip.js';
import type { PieceCache } from './piece-cache.js';
import { histogramOf, keyOf, type Selection } from './selection.js';
import { Tailor } from './tailor.js';

const MOST_FACTS = 50_000;

/** One part of the index's names, rendered with one list's format and filter. */
export interface Piece {
  /** Pieces with the same key have the same bytes. */
  key: string;
  fate: Part['fate'];
  gzip: boolean;
  /** The uncompressed bytes, if they are already in memory and need no rendering. */
  plain?: Buffer;
  render(): { bytes: Buffer; leftOut: number };
}

/** What is known about a piece. The size and the checksum are those of the uncompressed text. */
export interface Facts extends Checked {
  leftOut: number;
  zippedSize?: number;
}

/**
 * Builds and caches pieces. A piece that is dropped can be built again with the same bytes. So a download never has to
 * hold its whole list, and memory use doesn't depend on how many different lists are requested.
 */
export class Pieces {
  /** How many pieces have been built so far. */
  made: number = 0;
  private readonly facts = new LRUCache<string, Facts>({ max: MOST_FACTS });
  private readonly histograms = new LRUCache<string, Uint16Array>({ max: MOST_FACTS });
  readonly queue = new FairQueue();
  readonly tailor = new Tailor(this.queue);

  constructor(private readonly cache: PieceCache) {}

  async factsOf(piece: Piece, requester: Requester): Promise<Facts> {
    const known = (): Facts | undefined => {
      const facts = this.facts.get(piece.key);
      return piece.gzip && facts?.zippedSize === undefined ? undefined : facts;
    };
    return known() ?? this.queue.run(requester, async () => known() ?? (await this.make(piece)).facts);
  }

  async bytesOf(piece: Piece, requester: Requester): Promise<Buffer> {
    if (!piece.gzip && piece.plain) return piece.plain;
    const key = cacheKeyOf(piece);
    return (
      (await this.cache.get(key)) ??
      this.queue.run(requester, async () => (await this.cache.get(key)) ?? (await this.make(piece)).bytes)
    );
  }

  async histogram(part: Part, selection: Selection, requester: Requester): Promise<Uint16Array> {
    const key = keyOf(part, selection);
    const histogram = this.histograms.get(key) ?? (await this.queue.run(requester, () => histogramOf(part, selection)));
    this.histograms.set(key, histogram);
    return histogram;
  }

  private async make(piece: Piece): Promise<{ bytes: Buffer; facts: Facts }> {
    const { key, gzip } = piece;
    this.made++;
    const { bytes: plain, leftOut } = piece.render();
    const facts = this.facts.get(key) ?? { ...check(plain), leftOut };
    const bytes = gzip ? await deflatePiece(plain) : plain;
    if (gzip) facts.zippedSize = bytes.length;
    this.facts.set(key, facts);
    if (bytes !== piece.plain) this.cache.set(cacheKeyOf(piece), bytes, piece.fate);
    return { bytes, facts };
  }
}

function cacheKeyOf({ key, gzip }: Piece): string {
  return `${key} ${gzip}`;
}
