import { isAddress } from './address.js';
import type { Audience, Audiences } from './audience.js';
import { membersOf } from './audience.js';
import type { Rated } from './decide.js';
import type { NameTableData } from './name-table.js';
import { emptyTable, firstColumnOf, NameTable } from './name-table.js';
import { Prefixes } from './range.js';
import type { ThreatType } from './threat.js';
import { THREAT_TYPES } from './threat.js';

const GRADE_BITS = 16;
const GRADE_MASK = 0xffff;

export interface ListingsData {
  table: NameTableData;
  prefixes: [ipv4: number[], ipv6: number[]];
}

/** Some changes to a list, in a form that is quick to send to another thread. Each field has an item for each change. */
export interface ListingChanges {
  /** Joined by line feeds. */
  values: string;
  audiences: Uint8Array;
  /** The result of `gradeOf`, or 0 for a removal. */
  grades: Uint16Array;
  /** In Unix seconds. */
  listedAt: Uint32Array;
}

export interface ListingChange {
  value: string;
  audiences: Audiences;
  grade: number;
  listedAt: number;
}

/** Packs a threat's place in THREAT_TYPES and its confidence in hundredths into one number, which is never 0. */
export function gradeOf(type: number, score: number): number {
  return (score << 4) | (type + 1);
}

export function packChanges(changes: readonly ListingChange[]): ListingChanges {
  return {
    values: changes.map(({ value }) => value).join('\n'),
    audiences: Uint8Array.from(changes.map(({ audiences }) => audiences)),
    grades: Uint16Array.from(changes.map(({ grade }) => grade)),
    listedAt: Uint32Array.from(changes.map(({ listedAt }) => listedAt)),
  };
}

export function unpackChanges({ values, audiences, grades, listedAt }: ListingChanges): ListingChange[] {
  if (grades.length === 0) return [];
  return values.split('\n').map((value, at) => ({
    value,
    audiences: audiences[at] as Audiences,
    grade: grades[at] as number,
    listedAt: listedAt[at] as number,
  }));
}

/**
 * The listed names and addresses in the compact form that a resolver and a sensor keep. It can tell whether a value is
 * listed, but can't give the values back.
 */
export class Listings {
  private readonly table: NameTable;
  private readonly prefixes: Prefixes;

  constructor(readonly data: ListingsData) {
    this.table = new NameTable(data.table);
    this.prefixes = new Prefixes(...data.prefixes);
  }

  /** The time of each listing is kept for the first `timedAudiences` of AUDIENCES. */
  static empty(timedAudiences: number): Listings {
    return new Listings({ table: emptyTable(1 + timedAudiences), prefixes: [[], []] });
  }

  /** A resolver needs no listing times. */
  withoutTimes(): ListingsData {
    return { table: firstColumnOf(this.data.table), prefixes: this.data.prefixes };
  }

  apply({ value, audiences, grade, listedAt }: ListingChange): void {
    const key = isAddress(value) ? addressKey(value) : value;
    if (key !== value) this.prefixes.note(value);
    const row = this.table.rowFor(key);
    for (const audience of membersOf(audiences)) {
      const place = placeOf(audience);
      row[0] = ((row[0] as number) & ~(GRADE_MASK << (place * GRADE_BITS))) | (grade << (place * GRADE_BITS));
      if (1 + place < row.length) row[1 + place] = listedAt;
    }
    if (row[0] === 0) this.table.delete(key);
  }

  /** A quick first test. It is false unless the name or one of its parents is listed for some audience. */
  mayCover(name: string): boolean {
    return this.table.covers(name);
  }

  /** The listing of exactly this name, without looking at its parents. */
  rated(name: string, audience: Audience): Rated | undefined {
    const grade = ((this.table.get(name) ?? 0) >>> (placeOf(audience) * GRADE_BITS)) & GRADE_MASK;
    return grade ? { type: THREAT_TYPES[(grade & 15) - 1] as ThreatType, confidence: (grade >> 4) / 100 } : undefined;
  }

  /** In Unix seconds. It is 0 where the time isn't known. */
  listedAt(name: string, audience: Audience): number {
    return this.table.get(name, 1 + placeOf(audience)) ?? 0;
  }

  /** The listings of an address and of the ranges around it. */
  ratedAround(address: string, audience: Audience): Rated[] {
    return this.prefixes.subjectsFor(address).flatMap((value) => this.rated(addressKey(value), audience) ?? []);
  }
}

/** A thread's copy of a server's listings. The server loads a new copy beside the one in use. */
export class MirroredListings {
  /** Undefined until the first copy is complete. */
  current: Listings | undefined;
  private next: Listings | undefined;

  constructor(private readonly timedAudiences: number) {}

  begin(): void {
    this.next = Listings.empty(this.timedAudiences);
  }

  apply(changes: readonly ListingChange[]): void {
    for (const change of changes) (this.next ?? this.current)?.apply(change);
  }

  end(): void {
    [this.current, this.next] = [this.next, undefined];
  }
}

function placeOf(audience: Audience): number {
  return audience === 'public' ? 0 : 1;
}

/** No name has a space, so a query for the name "192.0.2.1" can't match the address. */
function addressKey(value: string): string {
  return ` ${value}`;
}
