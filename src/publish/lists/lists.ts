import type { Audience } from '../../core/audience.js';
import type { Cursor } from '../../core/cursor.js';
import { modifiedAt, profileModifiedAt } from '../../core/edition.js';
import type { ListFormat } from '../../core/list-formats.js';
import { EXCEPTION, Overlay } from '../../core/overlay.js';
import { THREAT_TYPES, type ThreatType } from '../../core/threat.js';
import { openingOf, ownLines } from '../../formats/writers/lists.js';
import type { Snapshot } from '../../replica/index/keeper.js';
import type { ProfileView } from '../profiles/view.js';
import type { Requester } from './fair-queue.js';
import { type Checked, check, deflatePiece, GZIP_HEADER, gzipTrailer, joined } from './gzip.js';
import type { LatestEditions } from './latest-editions.js';
import type { Facts, Piece, Pieces } from './pieces.js';
import { keepBest, type Selection, selectionFor, simplified } from './selection.js';

/** Pi-hole takes an empty file for a failed download, and keeps the allows that it had. */
const ALLOWS_OPENING = '! The names that this profile allows\n';

export interface ListOptions {
  format: ListFormat;
  types?: readonly ThreatType[];
  minConfidence?: number;
  limit?: number;
  gzip?: boolean;
  /** Leaves out everything but the profile's exceptions. */
  onlyAllows?: boolean;
  /** For sensors, which must tell a lookup before a listing from one after it. */
  withTimes?: boolean;
  /** Its filter applies beside the request's own. */
  profile?: ProfileView;
}

export interface PublishedList {
  cursor: Cursor;
  /** Unix seconds. */
  modified: number;
  /** Of the whole plain body, so it is the same on every node, and changes only when the body does. */
  checked: Checked;
  leftOut: number;
  /** As it is sent. It is known before the first byte, and no piece needs the store. */
  size: number;
  pieces: (() => Buffer | Promise<Buffer>)[];
}

/** The blocklist in every format, with any filter. */
export class Lists {
  constructor(
    private readonly audience: Audience,
    private readonly editions: LatestEditions,
    private readonly pieces: Pieces,
  ) {}

  async current(options: ListOptions, requester: Requester): Promise<PublishedList> {
    const { format, types = THREAT_TYPES, minConfidence, limit, gzip = false, profile } = options;
    const snapshot = await this.editions.snapshotFor(this.audience);
    const { edition, cursor } = snapshot;
    const modified = profile
      ? profileModifiedAt(edition, profile)
      : modifiedAt(edition, types, Boolean(minConfidence || limit));
    const { chosen, tail } = await this.select(snapshot, options, requester);
    const opening = Buffer.from(options.onlyAllows ? ALLOWS_OPENING : openingOf(format, modified));
    const first = gzip
      ? Buffer.concat([GZIP_HEADER, opening.length > 0 ? await deflatePiece(opening) : opening])
      : opening;
    const pieces: PublishedList['pieces'] = [() => first];
    const all: Facts[] = [{ ...check(opening), leftOut: 0, zippedSize: first.length }];
    for (const piece of chosen) {
      const facts = await this.pieces.factsOf(piece, requester);
      all.push(facts.size > 0 ? facts : { ...facts, zippedSize: 0 });
      if (facts.size > 0) pieces.push(() => this.pieces.bytesOf(piece, requester));
    }
    if (tail.length > 0) {
      const last = gzip ? await deflatePiece(tail) : tail;
      all.push({ ...check(tail), leftOut: 0, zippedSize: last.length });
      pieces.push(() => last);
    }
    const total = (field: 'leftOut' | 'zippedSize'): number => all.reduce((sum, facts) => sum + (facts[field] ?? 0), 0);
    const checked = joined(all);
    const list = { cursor, modified, checked, leftOut: total('leftOut'), size: checked.size, pieces };
    if (!gzip) return list;
    const trailer = gzipTrailer(checked);
    return { ...list, size: total('zippedSize') + trailer.length, pieces: [...pieces, () => trailer] };
  }

  private async select(
    snapshot: Snapshot,
    options: ListOptions,
    requester: Requester,
  ): Promise<{ chosen: Piece[]; tail: Buffer }> {
    const { format, types = THREAT_TYPES, minConfidence = 0, limit, gzip = false, withTimes, profile } = options;
    const { parts } = snapshot;
    const { tailor } = this.pieces;
    const selection = selectionFor(
      format,
      types.filter((type) => profile?.types.includes(type) ?? true),
      Math.max(minConfidence, profile?.minConfidence ?? 0),
    );
    const wish = { selection, overlay: profile?.overlay ?? Overlay.NONE, isZone: format === 'rpz' };
    if (options.onlyAllows) {
      const exceptions = wish.overlay.exceptions.map((name) => EXCEPTION + name);
      return { chosen: [], tail: Buffer.from(ownLines(format, exceptions, wish.overlay)) };
    }
    let selections: Selection[] = [];
    for (const part of parts) selections.push(profile ? await tailor.fitted(part, wish, requester) : selection);
    if (limit) {
      const histograms: Uint16Array[] = [];
      for (const [at, part] of parts.entries())
        histograms.push(await this.pieces.histogram(part, { ...(selections[at] as Selection), least: 0 }, requester));
      selections = keepBest(histograms, selection, limit).map((best, at) => ({
        ...best,
        except: selections[at]?.except,
      }));
    }

    const names = await tailor.tail(snapshot, wish, requester, limit ? selections : undefined);
    return {
      chosen: parts.flatMap((part, at) => {
        const own = simplified(part, selections[at] as Selection);
        return own ? [{ part, selection: { ...own, withTimes }, gzip }] : [];
      }),
      tail: Buffer.from(ownLines(format, names, wish.overlay)),
    };
  }
}
