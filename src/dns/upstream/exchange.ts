import { randomInt } from 'node:crypto';
import { SECOND } from '../../core/time.js';
import { FLAG, HEADER_BYTES, RCODE } from '../wire.js';

export const UPSTREAM_TIMEOUT: number = 4 * SECOND;

/** One way to send a query to an upstream and get its reply. */
export interface Exchanger {
  /** Gives only a reply that has the query's id and question. It fails within UPSTREAM_TIMEOUT. */
  exchange(query: Buffer, questionEnd: number): Promise<Buffer>;
  close(): void;
}

/** No matching reply came from the upstream in time. */
export class Silence extends Error {
  constructor() {
    super('it timed out');
  }
}

export function withRandomId(query: Buffer): Buffer {
  const copy = Buffer.from(query);
  copy.writeUInt16BE(randomInt(0x10000), 0);
  return copy;
}

function lowerCase(byte: number | undefined): number | undefined {
  return byte !== undefined && byte >= 65 && byte <= 90 ? byte + 32 : byte;
}

/**
 * A server that doesn't know EDNS says so with FORMERR and no OPT record (RFC 6891, section 7), often without the
 * question. Such a reply is never passed on. It only causes the query to be sent again without EDNS.
 */
export function rejectsEdns(reply: Buffer): boolean {
  const flags = reply.readUInt16BE(2) & (FLAG.response | FLAG.rcode);
  return flags === (FLAG.response | RCODE.formErr) && reply.readUInt16BE(10) === 0;
}

/** Whether a reply has the query's id and question (RFC 5452, section 9.1). The socket has checked the sender. */
export function isReplyTo(query: Buffer, questionEnd: number, reply: Buffer): boolean {
  if (reply.length < HEADER_BYTES || reply.readUInt16BE(0) !== query.readUInt16BE(0)) return false;
  if (query.length > questionEnd && rejectsEdns(reply)) return true;
  if (reply.length < questionEnd) return false;
  if ((reply.readUInt16BE(2) & (FLAG.response | FLAG.opcode)) !== FLAG.response || reply.readUInt16BE(4) !== 1)
    return false;
  const nameEnd = questionEnd - 4;
  for (let at = HEADER_BYTES; at < nameEnd; at++) if (lowerCase(reply[at]) !== lowerCase(query[at])) return false;
  return reply.readUInt32BE(nameEnd) === query.readUInt32BE(nameEnd);
}
