import { AUDIENCES, type Audience, type Audiences, BIT_OF, BOTH, membersOf, perAudience } from '../../core/audience.js';
import { firstPosition } from '../../core/collections.js';
import { THREAT_TYPES } from '../../core/threat.js';
import type { IndexRow } from '../../store/index-rows.js';

/**
 * The number of threat ids that one segment covers. Ids are the same on every node, so every node also cuts a list into
 * the same parts.
 */
export const SEGMENT_SIZE: number = 16_384;
const LINE_FEED = 10;

/** The columns whose contents can differ between the audiences. */
export interface Values {
  scores: Uint8Array;
  firstSeen: Float64Array;
  /** For each threat, the number of its description. See descriptions.ts. */
  descriptions: Uint16Array;
  /** The counts of blocked lookups, by threat id. This is a map because few threats have any. */
  blocks: Map<number, number>;
}

type Column = Uint8Array | Uint16Array | Uint32Array | Float64Array;

/**
 * The active threats in one range of ids, oldest first, stored as columns. A threat keeps its place, which is its index
 * in the columns, until the segment is compacted. Names and types are only ever appended, so a list that is being built
 * can go on reading them.
 */
export class Segment {
  /** How many places are in use, and how many of those have a threat that is active for either audience. */
  size: number = 0;
  active: number = 0;
  /** For each audience, the number of active threats of each type. */
  readonly counts: Record<Audience, number[]> = perAudience(() => THREAT_TYPES.map(() => 0));
  earliest: number = Number.POSITIVE_INFINITY;
  latest: number = 0;
  /** The audiences for which this segment has changed since its part was last built. See parts.ts. */
  changedFor: Audiences | 0 = 0;
  /**
   * Rises when a threat is added or moved, or its `firstSeen` changes, so that `recent` knows when to sort this segment
   * again.
   */
  version: number = 0;

  /** The names, each followed by a line feed. */
  names: Buffer;
  offsets: Uint16Array = new Uint16Array();
  nameEnds: Uint32Array = new Uint32Array();
  types: Uint8Array = new Uint8Array();
  provisos: Uint8Array = new Uint8Array();
  /** For each threat, the audiences for which it is active. The value is 0 once the threat has ended for both. */
  audiences: Uint8Array = new Uint8Array();
  listedAt: Float64Array = new Float64Array();
  /** Both audiences share one object, until they differ on some threat in this segment. */
  values: Record<Audience, Values>;

  /** `like` is the previous segment, whose size is a guess at how much room this one will need. */
  constructor(
    readonly firstId: number,
    like: Segment | undefined,
  ) {
    const values = {
      scores: new Uint8Array(),
      firstSeen: new Float64Array(),
      descriptions: new Uint16Array(),
      blocks: new Map(),
    };
    this.values = { public: values, internal: values };
    this.names = Buffer.allocUnsafeSlow(Math.ceil(1.05 * (like?.nameStart(like.size) ?? 0)));
    this.reshape((column) => resized(column, like?.size ?? 0));
  }

  /** Returns the place of a threat's id. If the id isn't here, returns the place of the next higher id, or `size`. */
  placeOf(id: number): number {
    const offset = id - this.firstId;
    if (offset < this.size && this.offsets[offset] === offset) return offset;
    return firstPosition(this.size, (place) => (this.offsets[place] as number) >= offset);
  }

  idAt(place: number): number {
    return this.firstId + (this.offsets[place] as number);
  }

  has(place: number, audience: Audience): boolean {
    return ((this.audiences[place] as number) & BIT_OF[audience]) !== 0;
  }

  nameStart(place: number): number {
    return place === 0 ? 0 : (this.nameEnds[place - 1] as number);
  }

  nameAt(place: number): string {
    return this.names.toString('latin1', this.nameStart(place), (this.nameEnds[place] as number) - 1);
  }

  /** The active subdomains of a name. */
  namesBelow(parent: string): string[] {
    const names = this.names.subarray(0, this.nameStart(this.size));
    const ending = Buffer.from(`.${parent}\n`);
    const found: string[] = [];
    for (let at = names.indexOf(ending), place = 0; at >= 0; at = names.indexOf(ending, at + ending.length)) {
      while ((this.nameEnds[place] as number) <= at) place++;
      if (this.audiences[place]) found.push(this.nameAt(place));
    }
    return found;
  }

  /** Returns the active subdomains of any of the parents. The cost doesn't depend on the number of parents. */
  namesBelowAny(parents: ReadonlySet<string>): string[] {
    const names = this.names.toString('latin1', 0, this.nameStart(this.size)).split('\n');
    return names.filter((name, place) => {
      if (place === this.size || !this.audiences[place]) return false;
      for (let dot = name.indexOf('.'); dot >= 0; dot = name.indexOf('.', dot + 1))
        if (parents.has(name.slice(dot + 1))) return true;
      return false;
    });
  }

  /** Adds a threat whose id is higher than any here, and returns its place. `setAudiences` then makes it active. */
  append({ id, value, type, proviso, listedAt }: IndexRow): number {
    this.version++;
    const place = this.size++;
    if (place === this.offsets.length) this.reshape((column) => resized(column, Math.min(2 * place + 4, SEGMENT_SIZE)));
    let end = this.nameStart(place);
    if (end + value.length >= this.names.length)
      this.names = grown(this.names, Math.ceil(1.5 * end) + value.length + 256);
    const { names } = this;
    for (let at = 0; at < value.length; at++) names[end++] = value.charCodeAt(at);
    names[end++] = LINE_FEED;
    this.nameEnds[place] = end;
    this.offsets[place] = id - this.firstId;
    this.types[place] = type;
    this.provisos[place] = proviso;
    this.listedAt[place] = listedAt;
    this.earliest = Math.min(this.earliest, listedAt);
    this.latest = Math.max(this.latest, listedAt);
    return place;
  }

  setAudiences(place: number, audiences: number): void {
    const before = this.audiences[place] as number;
    for (const audience of membersOf((before ^ audiences) as Audiences))
      (this.counts[audience][this.types[place] as number] as number) += audiences & BIT_OF[audience] ? 1 : -1;
    this.active += Math.sign(audiences) - Math.sign(before);
    this.changedFor |= before ^ audiences;
    this.audiences[place] = audiences;
  }

  /**
   * Returns the columns to write to when a threat changes for some audiences. If the other audience has the threat too
   * and must not see the change, the shared columns are first split in two.
   */
  valuesToChange(place: number, audiences: Audiences): Values[] {
    const { public: first, internal: second } = this.values;
    if (first === second && ((this.audiences[place] as number) & ~audiences) === 0) return [first];
    if (first === second) this.values = { public: first, internal: structuredClone(first) };
    return audiences === BOTH ? [first, second] : membersOf(audiences).map((audience) => this.values[audience]);
  }

  /** Frees the unused room at the end of the buffer of names. */
  trim(): void {
    const end = this.nameStart(this.size);
    if (this.names.length > 1.1 * end) this.names = grown(this.names, end);
  }

  /** Drops the places of ended threats, and all spare room. */
  compact(): void {
    const kept: number[] = [];
    for (let place = 0; place < this.size; place++) if (this.audiences[place]) kept.push(place);
    const text = kept.map((place) => `${this.nameAt(place)}\n`);
    this.reshape((column) => {
      const smaller = resized(column.subarray(0, 0), kept.length);
      for (let to = 0; to < kept.length; to++) smaller[to] = column[kept[to] as number] as number;
      return smaller as typeof column;
    });
    let end = 0;
    for (const [place, line] of text.entries()) {
      end += line.length;
      this.nameEnds[place] = end;
    }
    this.names = Buffer.allocUnsafeSlow(end);
    this.names.write(text.join(''), 'latin1');
    this.size = kept.length;
    this.version++;
  }

  private reshape(change: <Own extends Column>(column: Own) => Own): void {
    this.offsets = change(this.offsets);
    this.nameEnds = change(this.nameEnds);
    this.types = change(this.types);
    this.provisos = change(this.provisos);
    this.audiences = change(this.audiences);
    this.listedAt = change(this.listedAt);
    for (const values of new Set(AUDIENCES.map((audience) => this.values[audience]))) {
      values.scores = change(values.scores);
      values.firstSeen = change(values.firstSeen);
      values.descriptions = change(values.descriptions);
    }
  }
}

function resized<Own extends Column>(column: Own, length: number): Own {
  const larger = new (column.constructor as new (length: number) => Own)(length);
  larger.set(column);
  return larger;
}

function grown(bytes: Buffer, length: number): Buffer {
  const larger = Buffer.allocUnsafeSlow(length);
  bytes.copy(larger);
  return larger;
}
