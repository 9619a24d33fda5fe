import { CLASS, HEADER_BYTES, MOST_LABEL_BYTES, MOST_NAME_BYTES, POINTER, TYPE } from '../wire.js';
import type { Edns } from './edns.js';
import { ednsFrom } from './edns.js';

/** Names are in canonical wire form: in lower case, and not compressed. */
export interface Signature {
  keyName: Buffer;
  algorithm: Buffer;
  time: number;
  fudge: number;
  mac: Buffer;
  originalId: number;
  error: number;
  other: Buffer;
  /** The message up to its TSIG record. */
  covered: Buffer;
}

export interface Query {
  /** The question exactly as it was sent, since an answer must keep its letter case. */
  question: Buffer;
  /** The name's labels in lower case. A dot within a label is escaped, so that it can't be taken for two labels. */
  labels: string[];
  type: number;
  class: number;
  /** For an IXFR, the serial that the secondary has. */
  serial?: number;
  signature?: Signature;
  /** The EDNS settings from the query's OPT record (RFC 6891). */
  edns?: Edns;
}

/** A real query needs at most three records (an SOA, an OPT and a TSIG), so this limit leaves room to spare. */
const MOST_RECORDS = 16;
const MOST_POINTERS = 16;

/** Created once, because a stack trace for each bad packet would make junk cost more than queries. */
const MALFORMED = new Error('Malformed DNS message');

function check(condition: boolean): void {
  if (!condition) throw MALFORMED;
}

class Reader {
  at: number = HEADER_BYTES;

  constructor(private readonly message: Buffer) {}

  bytes(size: number): Buffer {
    check(this.at + size <= this.message.length);
    this.at += size;
    return this.message.subarray(this.at - size, this.at);
  }

  number(size: number): number {
    return this.bytes(size).readUIntBE(0, size);
  }

  name(): Buffer {
    const name: number[] = [];
    let start = this.at;
    let resume: number | undefined;
    let pointers = 0;
    for (let size = this.number(1); size > 0; size = this.number(1)) {
      if (size <= MOST_LABEL_BYTES) {
        name.push(size);
        for (const byte of this.bytes(size)) name.push(byte >= 65 && byte <= 90 ? byte + 32 : byte);
        check(name.length < MOST_NAME_BYTES);
        continue;
      }
      const target = size * 256 + this.number(1) - POINTER;
      // A pointer must lead backwards, which rules out loops, and also any pointer in the question.
      check(target >= HEADER_BYTES && target < start && ++pointers <= MOST_POINTERS);
      resume ??= this.at;
      start = target;
      this.at = target;
    }
    this.at = resume ?? this.at;
    return Buffer.from([...name, 0]);
  }
}

function labelsOf(name: Buffer): string[] {
  const labels: string[] = [];
  for (let at = 0; at < name.length - 1; at += name.readUInt8(at) + 1) {
    labels.push(name.toString('latin1', at + 1, at + 1 + name.readUInt8(at)).replaceAll('.', '\\046'));
  }
  return labels;
}

function read(message: Buffer): Query {
  check(message.length >= HEADER_BYTES && message.readUInt16BE(4) === 1);
  const firstAuthority = message.readUInt16BE(6);
  const firstAdditional = firstAuthority + message.readUInt16BE(8);
  const records = firstAdditional + message.readUInt16BE(10);
  check(records <= MOST_RECORDS);

  const reader = new Reader(message);
  const name = reader.name();
  const query: Query = {
    labels: labelsOf(name),
    type: reader.number(2),
    class: reader.number(2),
    question: message.subarray(HEADER_BYTES, reader.at),
  };
  for (let index = 0; index < records; index++) {
    const start = reader.at;
    const owner = reader.name();
    const [type, recordClass, ttl] = [reader.number(2), reader.number(2), reader.number(4)];
    const size = reader.number(2);
    const end = reader.at + size;
    if (type === TYPE.tsig) {
      check(index === records - 1 && index >= firstAdditional && recordClass === CLASS.any && ttl === 0);
      query.signature = {
        keyName: owner,
        algorithm: reader.name(),
        time: reader.number(6),
        fudge: reader.number(2),
        mac: reader.bytes(reader.number(2)),
        originalId: reader.number(2),
        error: reader.number(2),
        other: reader.bytes(reader.number(2)),
        covered: message.subarray(0, start),
      };
    } else if (type === TYPE.opt) {
      check(!query.edns && index >= firstAdditional && owner.length === 1);
      query.edns = ednsFrom(ttl);
      reader.bytes(size);
    } else if (type === TYPE.soa && query.type === TYPE.ixfr && index >= firstAuthority && index < firstAdditional) {
      reader.name();
      reader.name();
      query.serial = reader.bytes(20).readUInt32BE(0);
    } else reader.bytes(size);
    check(reader.at === end);
  }
  check(reader.at === message.length);
  return query;
}

/**
 * Returns undefined if the query is malformed. `dns-packet` isn't used, because it doesn't give the offsets that TSIG
 * needs, and doesn't check records' lengths.
 */
export function parseQuery(message: Buffer): Query | undefined {
  try {
    return read(message);
  } catch (error) {
    if (error === MALFORMED) return undefined;
    throw error;
  }
}
