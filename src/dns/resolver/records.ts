import { firstPosition } from '../../core/collections.js';
import { DNSSEC_OK, HEADER_BYTES, MOST_LABEL_BYTES, MOST_NAME_BYTES, POINTER, TYPE, UDP_BYTES } from '../wire.js';

// Reads the parts that queries and answers have in common. Records' data is passed on as bytes, whatever its type.

/** Made once, because a stack trace for each bad packet would make junk cost more than queries. */
const MALFORMED = new Error('Malformed DNS message');
const MOST_POINTERS = 64;
const TTL_BYTES = 4;
/** Cookies, TCP keep-alive and padding concern one connection, so they are not passed on. */
const HOP_BY_HOP = [10, 11, 12];
export const PADDING = 12;

const DOT = 46;
/** A scratch buffer for a name's text. An escaped byte takes four characters. */
const nameText = Buffer.alloc(4 * MOST_NAME_BYTES);
/** Maps each byte to itself in lower case, or to 0 if it must be escaped. */
const PLAIN = Uint8Array.from({ length: 256 }, (_, byte) =>
  /[\w*-]/.test(String.fromCharCode(byte)) ? String.fromCharCode(byte).toLowerCase().charCodeAt(0) : 0,
);

export function check(condition: boolean): void {
  if (!condition) throw MALFORMED;
}

/** Returns undefined if `read` finds the message malformed. */
export function unlessMalformed<Result>(read: (message: Buffer) => Result, message: Buffer): Result | undefined {
  try {
    return read(message);
  } catch (error) {
    if (error === MALFORMED) return undefined;
    throw error;
  }
}

/** What a message's OPT record says (RFC 6891). */
export interface Opt {
  udpBytes: number;
  /** The upper eight bits of the response code. */
  upperRcode: number;
  version: number;
  wantsDnssec: boolean;
  /** The options that are passed on, in wire form, as Latin-1. */
  options: string;
  isPadded: boolean;
}

export class MessageReader {
  at: number = HEADER_BYTES;
  /** The positions of the TTLs that have been read, in rising order. */
  readonly ttlOffsets: number[] = [];

  constructor(readonly message: Buffer) {
    check(message.length >= HEADER_BYTES);
  }

  skip(size: number): void {
    this.at += size;
    check(this.at <= this.message.length);
  }

  short(): number {
    this.skip(2);
    return ((this.message[this.at - 2] as number) << 8) | (this.message[this.at - 1] as number);
  }

  long(): number {
    return this.short() * 0x10000 + this.short();
  }

  ttl(): number {
    this.ttlOffsets.push(this.at);
    return this.long();
  }

  /** Returns the position of the first TTL that ends after `at`, or infinity if there is none. */
  private nextTtl(at: number): number {
    const { ttlOffsets } = this;
    const next = firstPosition(ttlOffsets.length, (position) => (ttlOffsets[position] as number) + TTL_BYTES > at);
    return ttlOffsets[next] ?? Number.POSITIVE_INFINITY;
  }

  /**
   * A name in lower case with no final dot. Any byte but a letter, a digit, `-`, `_` or `*` is written as `\DDD`, so a
   * dot within a label can't pass for two labels, and a name is always one word.
   */
  name(): string {
    const { message } = this;
    let [at, start, limit, length, wireBytes, pointers] = [this.at, this.at, message.length, 0, 0, 0];
    for (let size = message[at]; size !== 0; size = message[at]) {
      if (size === undefined) throw MALFORMED;
      if (size > MOST_LABEL_BYTES) {
        const target = size * 256 + (message[at + 1] ?? Number.NaN) - POINTER;
        // A pointer must lead backwards, which rules out loops.
        check(at + 1 < limit && target >= HEADER_BYTES && target < start && pointers < MOST_POINTERS);
        // The resolver counts TTLs down, so a name that ran through one would change after it had been checked.
        limit = Math.min(start, this.nextTtl(target));
        if (pointers++ === 0) this.at = at + 2;
        at = target;
        start = target;
        continue;
      }
      wireBytes += size + 1;
      check(wireBytes < MOST_NAME_BYTES && at + size < limit);
      if (length > 0) nameText[length++] = DOT;
      for (const end = ++at + size; at < end; at++) {
        const plain = PLAIN[message[at] as number];
        if (plain) nameText[length++] = plain;
        else length += nameText.write(`\\${`${message[at]}`.padStart(3, '0')}`, length, 'latin1');
      }
    }
    check(at < limit);
    if (pointers === 0) this.at = at + 1;
    return nameText.toString('latin1', 0, length);
  }

  /** Reads the rest of an OPT record, after its type. */
  opt(): Opt {
    const [udpBytes, codes, flags, size] = [this.short(), this.short(), this.short(), this.short()];
    const wantsDnssec = (flags & DNSSEC_OK) !== 0;
    const opt = { udpBytes, upperRcode: codes >> 8, version: codes & 255, wantsDnssec, options: '', isPadded: false };
    const end = this.at + size;
    while (this.at < end) {
      const [start, code] = [this.at, this.short()];
      this.skip(this.short());
      opt.isPadded ||= code === PADDING;
      if (!HOP_BY_HOP.includes(code)) opt.options += this.message.toString('latin1', start, this.at);
    }
    check(this.at === end);
    return opt;
  }
}

/** An OPT record with no options takes this many bytes. */
export const OPT_BYTES = 11;

export function writeOpt(message: Buffer, at: number, rcode: number, wantsDnssec: boolean, options: string): void {
  message[at] = 0;
  message.writeUInt16BE(TYPE.opt, at + 1);
  message.writeUInt16BE(UDP_BYTES, at + 3);
  message.writeUInt16BE((rcode >> 4) << 8, at + 5);
  message.writeUInt16BE(wantsDnssec ? DNSSEC_OK : 0, at + 7);
  message.writeUInt16BE(options.length, at + 9);
  if (options) message.write(options, at + OPT_BYTES, 'latin1');
  message.writeUInt16BE(message.readUInt16BE(10) + 1, 10);
}

/** An EDNS option in wire form, as Latin-1. */
export function option(code: number, data: string): string {
  return String.fromCharCode(code >> 8, code & 255, data.length >> 8, data.length & 255) + data;
}
