import type { Cursor } from '../../core/cursor.js';
import { headOf } from '../../core/cursor.js';
import type { ProfileRules } from '../../core/decide.js';
import { NO_RULES, passesFilter } from '../../core/decide.js';
import { KINDS } from '../../core/kinds/index.js';
import type { ThreatType } from '../../core/threat.js';
import { THREAT_TYPES } from '../../core/threat.js';
import { VALUE_WRITERS } from '../../formats/writers/value-lists.js';
import type { Part } from '../../replica/index/parts.js';
import { listedIn, partsOf } from '../../replica/index/parts.js';
import type { Scope } from '../scope.js';
import type { PublishedList } from './assemble.js';
import { assemble } from './assemble.js';
import type { Requester } from './fair-queue.js';
import type { Checked } from './gzip.js';
import { check } from './gzip.js';
import type { Piece, Pieces } from './pieces.js';

export interface ValueListOptions {
  format: keyof typeof VALUE_WRITERS;
  types?: readonly ThreatType[];
  minConfidence?: number;
  gzip?: boolean;
  /**
   * The profile's filter applies in addition to the request's own. URLs on hosts that the profile allows are left out.
   */
  profile?: ProfileRules;
}

/** The lists of URLs and addresses. Unlike the lists of domains, they have no editions, and show the current index. */
export class ValueLists {
  constructor(
    private readonly scope: Scope,
    private readonly pieces: Pieces,
  ) {}

  async current(options: ValueListOptions, requester: Requester): Promise<PublishedList> {
    const { cursor, chosen } = await this.choose(options);
    const opening = Buffer.from(VALUE_WRITERS[options.format].opening, 'latin1');
    return { cursor, ...(await assemble(this.pieces, { opening, chosen, gzip: options.gzip ?? false }, requester)) };
  }

  private async choose(options: ValueListOptions): Promise<{ cursor: Cursor; chosen: Piece[] }> {
    const { format, types = THREAT_TYPES, minConfidence = 0, gzip = false } = options;
    const { replica, audience } = this.scope;
    const writer = VALUE_WRITERS[format];
    const { overlay, ...own } = (writer.followsProfile && options.profile) || NO_RULES;
    const filter = {
      types: types.filter((type) => own.types.includes(type)),
      minConfidence: Math.max(minConfidence, own.minConfidence),
    };
    const { parts, cursor } = await replica.takeView(({ index, known }) => ({
      parts: partsOf(index.threats[writer.kind], audience),
      cursor: headOf(known.state),
    }));
    const ranges = replica.ranges.current;
    const isAllowed = (value: string): boolean =>
      overlay.allows.size > 0 && overlay.entryFor(KINDS[writer.kind].nameOf(value) ?? '')?.kind === 'allow';

    function render(part: Part): { bytes: Buffer; leftOut: number } {
      const wanted = listedIn(part).filter((listed) => passesFilter(filter, listed) && !isAllowed(listed.value));
      const lines = wanted.flatMap((listed) => writer.line(listed, ranges) ?? []);
      return { bytes: Buffer.from(lines.join(''), 'latin1'), leftOut: wanted.length - lines.length };
    }
    const key = [format, filter.types, filter.minConfidence, overlay.key, ranges.sharedKey].join(' ');
    const pieceOf = (part: Part): Piece => ({
      key: `${part.id} ${key}`,
      fate: part.fate,
      gzip,
      render: () => render(part),
    });
    return { cursor, chosen: parts.map(pieceOf) };
  }

  /** Returns the list in chunks, for a client such as Firefox that fetches only the chunks that it lacks. */
  async chunks(options: ValueListOptions, requester: Requester): Promise<Chunk[]> {
    const opening = Buffer.from(VALUE_WRITERS[options.format].opening, 'latin1');
    const chunks: Chunk[] = [{ ...check(opening), bytes: () => opening }];
    for (const piece of (await this.choose(options)).chosen)
      chunks.push({
        ...(await this.pieces.factsOf(piece, requester)),
        bytes: () => this.pieces.bytesOf(piece, requester),
      });
    return chunks.filter(({ size }) => size > 0);
  }
}

export interface Chunk extends Checked {
  bytes(): Buffer | Promise<Buffer>;
}
