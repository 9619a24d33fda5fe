import { numberOf, rangeAround } from './address.js';
import { firstPosition } from './collections.js';

/** A stretch of addresses that one autonomous system announces. */
export interface NetworkRow {
  first: string;
  last: string;
  asn: number;
  name: string;
  /** Two letters, or null. */
  country: string | null;
}

export interface Network extends Omit<NetworkRow, 'first' | 'last'> {
  /** The largest CIDR block that contains the address and lies within the row's first and last address. */
  range: string;
}

/** A row is its first and last address, each in two halves of 64 bits, then its AS number and where its owner's text starts. */
const ROW_SIZE = 40;
const [FIRST, LAST, ASN, OWNER] = [0, 16, 32, 36];
const HEADER_SIZE = 4;

/** Maps addresses to the networks that announce them. It searches the packed bytes, so loading needs no parsing. */
export class Networks {
  static readonly NONE: Networks = new Networks(Buffer.alloc(HEADER_SIZE));
  private readonly size: number;

  constructor(private readonly bytes: Buffer) {
    this.size = bytes.readUInt32BE(0);
  }

  /** Packs the number of rows, the rows sorted by address, and then a line of text for each owner. */
  static pack(rows: readonly NetworkRow[]): Buffer {
    const sorted = rows.map((row) => ({ row, first: numberOf(row.first) })).sort((a, b) => Number(a.first - b.first));
    const table = Buffer.alloc(HEADER_SIZE + ROW_SIZE * rows.length);
    table.writeUInt32BE(rows.length);
    const owners = new Map<string, number>();
    let end = table.length;
    for (const [at, { row, first }] of sorted.entries()) {
      const start = HEADER_SIZE + at * ROW_SIZE;
      for (const [offset, number] of [
        [FIRST, first],
        [LAST, numberOf(row.last)],
      ] as const) {
        table.writeBigUInt64BE(number >> 64n, start + offset);
        table.writeBigUInt64BE(BigInt.asUintN(64, number), start + offset + 8);
      }
      const owner = `${row.country ?? ''}\t${row.name}\n`;
      if (!owners.has(owner)) {
        owners.set(owner, end);
        end += Buffer.byteLength(owner);
      }
      table.writeUInt32BE(row.asn, start + ASN);
      table.writeUInt32BE(owners.get(owner) ?? 0, start + OWNER);
    }
    return Buffer.concat([table, Buffer.from([...owners.keys()].join(''))]);
  }

  /** For a range, this goes by its first address. */
  asnOf(range: string): number | undefined {
    const start = this.rowOf(range.split('/', 1)[0] ?? '');
    return start === undefined ? undefined : this.bytes.readUInt32BE(start + ASN);
  }

  networkOf(address: string): Network | undefined {
    const start = this.rowOf(address);
    if (start === undefined) return undefined;
    const { bytes } = this;
    const [number, first, last] = [numberOf(address), this.numberAt(start + FIRST), this.numberAt(start + LAST)];
    let bits = address.includes(':') ? 128 : 32;
    for (let size = 2n; bits > 0 && (number & -size) >= first && (number | (size - 1n)) <= last; size *= 2n) bits--;
    const owner = bytes.readUInt32BE(start + OWNER);
    const [country, name = ''] = bytes.toString('utf8', owner, bytes.indexOf(10, owner)).split('\t');
    return { range: rangeAround(address, bits), asn: bytes.readUInt32BE(start + ASN), name, country: country || null };
  }

  /** The byte offset of the row that contains an address. */
  private rowOf(address: string): number | undefined {
    if (this.size === 0) return undefined;
    const number = numberOf(address);
    const words = [96n, 64n, 32n, 0n].map((shift) => Number(BigInt.asUintN(32, number >> shift)));
    const next = firstPosition(this.size, (row) => this.compare(HEADER_SIZE + row * ROW_SIZE + FIRST, words) > 0);
    const start = HEADER_SIZE + (next - 1) * ROW_SIZE;
    return next > 0 && this.compare(start + LAST, words) >= 0 ? start : undefined;
  }

  private compare(offset: number, words: readonly number[]): number {
    let difference = 0;
    for (let at = 0; at < 4 && difference === 0; at++)
      difference = this.bytes.readUInt32BE(offset + 4 * at) - (words[at] as number);
    return difference;
  }

  private numberAt(offset: number): bigint {
    return (this.bytes.readBigUInt64BE(offset) << 64n) + this.bytes.readBigUInt64BE(offset + 8);
  }
}
