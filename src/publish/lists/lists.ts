import type { Audience } from '../../core/audience.js';
import { modifiedAt, profileModifiedAt } from '../../core/edition.js';
import type { ListFormat } from '../../core/list-formats.js';
import { EXCEPTION, Overlay } from '../../core/overlay.js';
import { THREAT_TYPES, type ThreatType } from '../../core/threat.js';
import { openingOf, ownLines } from '../../formats/writers/lists.js';
import type { Snapshot } from '../../replica/index/keeper.js';
import type { Part } from '../../replica/index/parts.js';
import type { ProfileView } from '../profiles/view.js';
import type { PublishedList } from './assemble.js';
import { assemble } from './assemble.js';
import type { Requester } from './fair-queue.js';
import type { LatestEditions } from './latest-editions.js';
import type { Piece, Pieces } from './pieces.js';
import { isWhole, keepBest, keyOf, render, type Selection, selectionFor, simplified } from './selection.js';

/**
 * This comment line keeps the file from being empty. Pi-hole treats an empty file as a failed download, and keeps its
 * old allows.
 */
const ALLOWS_OPENING = '! The names that this profile allows\n';

export interface ListOptions {
  format: ListFormat;
  types?: readonly ThreatType[];
  minConfidence?: number;
  limit?: number;
  gzip?: boolean;
  /** Returns only the names that the profile allows. */
  onlyAllows?: boolean;
  /**
   * Adds the time of each listing. Sensors need it to tell whether a lookup came before or after the name was listed.
   */
  withTimes?: Selection['withTimes'];
  /** The profile's filter applies in addition to the request's own filter. */
  profile?: ProfileView;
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
    return { cursor, modified, ...(await assemble(this.pieces, { opening, chosen, tail, gzip }, requester)) };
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
        return own ? [pieceOf(part, { ...own, withTimes }, gzip)] : [];
      }),
      tail: Buffer.from(ownLines(format, names, wish.overlay)),
    };
  }
}

function pieceOf(part: Part, selection: Selection, gzip: boolean): Piece {
  const plain = isWhole(part, selection) ? part.names : undefined;
  return { key: keyOf(part, selection), fate: part.fate, gzip, plain, render: () => render(part, selection) };
}
