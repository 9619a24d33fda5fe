import { EXCEPTION } from '../../core/overlay.js';
import {
  CLASS,
  HEADER_BYTES,
  MOST_LABEL_BYTES,
  MOST_NAME_BYTES,
  POINTER,
  TYPE,
  unsigned,
  wireName,
  withLength,
} from '../wire.js';
import { ZONE_TIMERS } from './limits.js';

export interface Heading {
  id: number;
  flags: number;
  /** The question's name is the zone's name, and every record's owner is compressed with a pointer to it. */
  question: Buffer;
}

/** A transfer's messages are limited to 16 kB, because a compression pointer can't reach any further. */
const MESSAGE_BYTES = 0x4000;
const DOT = 46;
const ASTERISK = 42;
const APEX: number = POINTER | HEADER_BYTES;
const ROOT: Buffer = Buffer.of(0);
/** The name in the NS record and the SOA's primary field. With `localhost`, a secondary has no one else to notify. */
const NAME_SERVER: Buffer = wireName('localhost');

function afterOwner(type: number, data: Buffer): Buffer {
  return Buffer.concat([unsigned(type, 2), unsigned(CLASS.in, 2), unsigned(ZONE_TIMERS.ttl, 4), withLength(data)]);
}

/**
 * Builds the bytes that follow a name's labels in a transfer: the rest of its CNAME record, and a second record for
 * `*.name`. The caller writes the pointer to the name at `pointerAt`.
 */
function pairOf(target: Buffer): { bytes: Buffer; pointerAt: number } {
  const rest = afterOwner(TYPE.cname, target);
  const bytes = Buffer.concat([unsigned(APEX, 2), rest, Buffer.of(1, ASTERISK, 0, 0), rest]);
  return { bytes, pointerAt: bytes.length - rest.length - 2 };
}

const BLOCK = pairOf(ROOT);
const PASS = pairOf(wireName('rpz-passthru'));
const EXCEPTION_BYTE: number = EXCEPTION.charCodeAt(0);

export const NS_RECORD: Buffer = Buffer.concat([unsigned(APEX, 2), afterOwner(TYPE.ns, NAME_SERVER)]);

export function soaRecord(serial: number): Buffer {
  const { refresh, retry, expire, minimum } = ZONE_TIMERS;
  const numbers = [serial >>> 0, refresh, retry, expire, minimum].map((number) => unsigned(number, 4));
  return Buffer.concat([unsigned(APEX, 2), afterOwner(TYPE.soa, Buffer.concat([NAME_SERVER, ROOT, ...numbers]))]);
}

export function message({ id, flags, question }: Heading, ...answers: Buffer[]): Buffer {
  const header = [id, flags, question.length > 0 ? 1 : 0, answers.length, 0, 0].map((field) => unsigned(field, 2));
  return Buffer.concat([...header, question, ...answers]);
}

/** Writes a transfer's records into messages, one message at a time. */
export class MessageWriter {
  private readonly bytes: Buffer = Buffer.alloc(MESSAGE_BYTES);
  private readonly firstRecord: number;
  private readonly longestName: number;
  private at: number;
  private records: number = 0;

  constructor(heading: Heading) {
    this.firstRecord = message(heading).copy(this.bytes);
    this.at = this.firstRecord;
    const zoneBytes = heading.question.length - 4;
    this.longestName = MOST_NAME_BYTES - zoneBytes - '*..'.length;
  }

  /** While this is false, there is room for any one record or name. */
  get isFull(): boolean {
    return this.at + MOST_NAME_BYTES + PASS.bytes.length > MESSAGE_BYTES;
  }

  addRecord(record: Buffer): void {
    this.at += record.copy(this.bytes, this.at);
    this.records++;
  }

  /**
   * Adds the records that block or pass a name and its subdomains. A name that is invalid or too long is left out,
   * because a secondary would reject the whole zone.
   */
  addName(text: Buffer, first: number, end: number): void {
    const pair = text[first] === EXCEPTION_BYTE ? PASS : BLOCK;
    const start = pair === PASS ? first + 1 : first;
    if (end - start > this.longestName) return;
    const { bytes, at: owner } = this;
    let label = owner;
    let at = owner + 1;
    for (let from = start; from <= end; from++, at++) {
      const byte = from < end ? (text[from] as number) : DOT;
      if (byte !== DOT) {
        bytes[at] = byte;
        continue;
      }
      const size = at - label - 1;
      if (size === 0 || size > MOST_LABEL_BYTES) return;
      bytes[label] = size;
      label = at;
    }
    bytes.set(pair.bytes, label);
    bytes.writeUInt16BE(POINTER | owner, label + pair.pointerAt);
    this.at = label + pair.bytes.length;
    this.records += 2;
  }

  take(): Buffer {
    this.bytes.writeUInt16BE(this.records, 6);
    const taken = Buffer.from(this.bytes.subarray(0, this.at));
    this.at = this.firstRecord;
    this.records = 0;
    return taken;
  }
}
