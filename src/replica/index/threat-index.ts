import type { Audience } from '../../core/audience.js';
import type { Proviso } from '../../core/kinds/kind.js';
import { PROVISOS } from '../../core/kinds/kind.js';
import { THREAT_TYPES, type ThreatType } from '../../core/threat.js';
import type { IndexChange, IndexRow } from '../../store/index-rows.js';
import type { Listing } from '../../store/tables/threats.js';
import { Descriptions } from './descriptions.js';
import { checkOf, hashOf } from './hash.js';
import { HashTable } from './hash-table.js';
import { SEGMENT_SIZE, Segment } from './segment.js';

/** An active threat. `basis` is undefined if the index doesn't keep it, and must then be read from the store. */
export type Indexed = Omit<Listing, 'basis'> & { basis: string | undefined; proviso: Proviso };

/** The two fields that a list's filter tests: the type's position in THREAT_TYPES, and the confidence in hundredths. */
export type Graded = Pick<IndexRow, 'type' | 'score'>;

/** Where a threat is in the index. A position is valid only until the index next changes. */
export type Position = readonly [segment: Segment, place: number];

/**
 * Holds every active threat of one kind, for both audiences, and finds them by value and by id. Each threat takes about
 * 40 bytes plus its value.
 */
export class ThreatIndex {
  /** The segments are in the order of their ids, the oldest first. */
  readonly segments: Segment[] = [];
  readonly descriptions = new Descriptions();
  private readonly byFirstId = new Map<number, { segment: Segment; slot: number }>();
  /**
   * `byName` stores a slot of this array and an offset in that slot's segment. The two fit in 32 bits, and a threat's
   * id may not.
   */
  private readonly slots: (Segment | undefined)[] = [undefined];
  private readonly freeSlots: number[] = [];
  private readonly byName: HashTable;

  constructor(expected: number) {
    this.byName = new HashTable(expected);
  }

  apply(change: IndexChange): void {
    const { action, id, audiences, value } = change;
    const firstId = id - (id % SEGMENT_SIZE);
    const home = this.byFirstId.get(firstId) ?? (action === 'added' ? this.addSegment(firstId) : undefined);
    if (!home) return;
    const { segment, slot } = home;
    const reference = slot * SEGMENT_SIZE + (id - firstId);
    const isNew = action === 'added' && (segment.size === 0 || id > segment.idAt(segment.size - 1));
    const place = isNew ? segment.append(change) : segment.placeOf(id);
    if (isNew) this.byName.add(hashOf(value), reference);
    else if (place === segment.size || segment.idAt(place) !== id) return;

    const before = segment.audiences[place] as number;
    if (action === 'removed') {
      segment.setAudiences(place, before & ~audiences);
      if (!segment.audiences[place]) this.forget(segment, value, reference);
      return;
    }
    for (const values of segment.valuesToChange(place, audiences)) {
      if (values.scores[place] !== change.score) segment.changedFor |= audiences;
      values.scores[place] = change.score;
      if (values.firstSeen[place] !== change.firstSeen) segment.version++;
      values.firstSeen[place] = change.firstSeen;
      values.descriptions[place] = this.descriptions.numberOf(change.basis);
      if (action === 'added' && change.blockedBy > 0) values.blocks.set(id, change.blockedBy);
    }
    if (action === 'added') segment.setAudiences(place, before | audiences);
  }

  /** Applies the changes that have no entry in the log: a threat's count of blocked lookups, and its basis. */
  refresh({ id, audiences, blockedBy, basis }: Pick<IndexRow, 'id' | 'audiences' | 'blockedBy' | 'basis'>): void {
    const segment = this.byFirstId.get(id - (id % SEGMENT_SIZE))?.segment;
    const place = segment?.placeOf(id) ?? 0;
    if (!segment || place === segment.size || segment.idAt(place) !== id) return;
    for (const values of segment.valuesToChange(place, audiences)) {
      values.blocks.set(id, blockedBy);
      values.descriptions[place] = this.descriptions.numberOf(basis);
    }
  }

  named(value: string, audience: Audience): Position | undefined {
    return this.find(hashOf(value), audience, (name) => name === value);
  }

  graded(value: string, audience: Audience): Graded | undefined {
    const [segment, place = 0] = this.named(value, audience) ?? [];
    return segment && { type: segment.types[place] as number, score: segment.values[audience].scores[place] as number };
  }

  segmentAt(firstId: number): Segment | undefined {
    return this.byFirstId.get(firstId)?.segment;
  }

  hashed(hash: number, check: number, audience: Audience): Position | undefined {
    return this.find(hash, audience, (name) => checkOf(name) === check);
  }

  read([segment, place]: Position, audience: Audience): Indexed {
    const { scores, firstSeen, blocks, descriptions } = segment.values[audience];
    const id = segment.idAt(place);
    return {
      id,
      value: segment.nameAt(place),
      type: THREAT_TYPES[segment.types[place] as number] as ThreatType,
      confidence: (scores[place] as number) / 100,
      listedAt: segment.listedAt[place] as number,
      firstSeen: firstSeen[place] as number,
      blockedBy: blocks.get(id) ?? 0,
      status: 'active',
      proviso: PROVISOS[segment.provisos[place] as number] as Proviso,
      basis: this.descriptions.all[descriptions[place] as number]?.basis,
    };
  }

  /** The newest segment that begins below an id. */
  segmentBefore(id: number): Segment | undefined {
    return this.segments.findLast(({ firstId }) => firstId < id);
  }

  private find(hash: number, audience: Audience, isMeant: (name: string) => boolean): Position | undefined {
    let found: Position | undefined;
    this.byName.find(hash, (reference) => {
      const segment = this.slots[Math.floor(reference / SEGMENT_SIZE)] as Segment;
      const place = segment.placeOf(segment.firstId + (reference % SEGMENT_SIZE));
      if (segment.has(place, audience) && isMeant(segment.nameAt(place))) found = [segment, place];
      return found !== undefined;
    });
    return found;
  }

  private addSegment(firstId: number): { segment: Segment; slot: number } {
    const home = {
      segment: new Segment(firstId, this.segments.at(-1)),
      slot: this.freeSlots.pop() ?? this.slots.length,
    };
    this.slots[home.slot] = home.segment;
    this.byFirstId.set(firstId, home);
    const sealed = this.segments.at(-1);
    if (sealed && sealed.offsets.length > 2 * sealed.size) sealed.compact();
    sealed?.trim();
    this.segments.push(home.segment);
    return home;
  }

  private forget(segment: Segment, value: string, reference: number): void {
    this.byName.delete(hashOf(value), reference);
    for (const { blocks } of Object.values(segment.values)) blocks.delete(segment.firstId + (reference % SEGMENT_SIZE));
    if (segment.active > 0) {
      if (2 * segment.active < segment.size) segment.compact();
      return;
    }
    const slot = Math.floor(reference / SEGMENT_SIZE);
    this.slots[slot] = undefined;
    this.freeSlots.push(slot);
    this.byFirstId.delete(segment.firstId);
    this.segments.splice(this.segments.indexOf(segment), 1);
  }
}
