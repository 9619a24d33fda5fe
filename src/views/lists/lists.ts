import type { Cursor } from '../../core/cursor.js';
import { Unavailable } from '../../core/failure.js';
import type { ListFormat } from '../../core/list-formats.js';
import { THREAT_TYPES, type ThreatType } from '../../core/threat.js';
import type { Clock } from '../../core/time.js';
import { openingOf } from '../../formats/writers/lists.js';
import type { Session } from '../../store/store.js';
import type { Follower } from '../follower.js';
import { check, deflatePiece, GZIP_HEADER, gzipTrailer } from '../../publish/lists/gzip.js';
import { type Facts, Pieces } from './pieces.js';
import { keepBest, type Selection } from '../../publish/lists/selection.js';
import { type Part, type Snapshot, Snapshots } from './snapshots.js';

export interface ListOptions {
  format: ListFormat;
  types?: readonly ThreatType[];
  minConfidence?: number;
  limit?: number;
}

/** Its size is known before the first byte is sent, and each piece is made from memory alone. */
export interface ListBody {
  size: number;
  plainSize: number;
  leftOut: number;
  pieces: (Buffer | (() => Buffer | Promise<Buffer>))[];
}

export interface PublishedList {
  cursor: Cursor;
  /** Unix seconds. */
  modified: number;
  body(gzip: boolean): Promise<ListBody>;
}

/** The blocklist in every format, with any filter. */
export class Lists {
  private readonly listed: Snapshots;
  private readonly scored: Snapshots;
  private readonly pieces = new Pieces();

  constructor(session: Session, follower: Follower, clock: Clock) {
    this.listed = new Snapshots(session, follower, clock, false);
    this.scored = new Snapshots(session, follower, clock, true);
  }

  async current(options: ListOptions): Promise<PublishedList> {
    // The plain snapshot has scores too, if older ones, and is always kept ready for when the store is away.
    const orPlain = (error: unknown): Promise<Snapshot> =>
      error instanceof Unavailable ? this.listed.current() : Promise.reject(error);
    const snapshot = await (options.minConfidence || options.limit
      ? this.scored.current().catch(orPlain)
      : this.listed.current());
    return {
      cursor: snapshot.cursor,
      modified: snapshot.modified,
      body: (gzip) => this.bodyOf(snapshot, options, gzip),
    };
  }

  private async select(
    parts: readonly Part[],
    { format, types = THREAT_TYPES, minConfidence = 0, limit }: ListOptions,
  ): Promise<[Part, Selection][]> {
    const mask = types.reduce((bits, type) => bits | (1 << THREAT_TYPES.indexOf(type)), 0);
    const selection: Selection = {
      format,
      types: mask,
      least: Math.max(0, Math.ceil(minConfidence * 100 - 1e-9)),
      passed: 0,
    };
    const histograms: Uint16Array[] = [];
    for (const part of limit ? parts : [])
      histograms.push(await this.pieces.histogram(part, { ...selection, least: 0 }));
    const best = limit ? keepBest(histograms, selection, limit) : [];
    return parts.map((part, index) => [part, best[index] ?? selection]);
  }

  private async bodyOf({ parts, modified }: Snapshot, options: ListOptions, gzip: boolean): Promise<ListBody> {
    const opening = Buffer.from(openingOf(options.format, modified));
    const facts: Facts[] = [{ ...check(opening), leftOut: 0 }];
    const first = !gzip || opening.length === 0 ? opening : await deflatePiece(opening);
    const pieces: ListBody['pieces'] = [first];
    let size = first.length;
    for (const [part, selection] of await this.select(parts, options)) {
      const own = await this.pieces.factsOf(part, selection);
      facts.push(own);
      if (own.size === 0) continue;
      const piece = () => this.pieces[gzip ? 'zipped' : 'plain'](part, selection);
      if (gzip) own.zippedSize ??= (await piece()).length;
      size += gzip ? (own.zippedSize ?? 0) : own.size;
      pieces.push(piece);
    }
    const total = (field: 'size' | 'leftOut'): number => facts.reduce((sum, each) => sum + each[field], 0);
    const plain = { size, plainSize: total('size'), leftOut: total('leftOut'), pieces };
    if (!gzip) return plain;
    const trailer = gzipTrailer(facts);
    return { ...plain, size: GZIP_HEADER.length + size + trailer.length, pieces: [GZIP_HEADER, ...pieces, trailer] };
  }
}
