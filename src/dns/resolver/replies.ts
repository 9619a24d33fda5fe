import {
  CLASS,
  FLAG,
  HEADER_BYTES,
  MOST_MESSAGE_BYTES,
  POINTER,
  RCODE,
  TYPE,
  unsigned,
  wireName,
  withLength,
} from '../wire.js';
import type { ClientQuery } from './client-query.js';
import { BLOCK_TTL, STALE_TTL } from './limits.js';
import { OPT_BYTES, option, PADDING, writeOpt } from './records.js';
import type { UpstreamAnswer } from './upstream-answer.js';
import { EXTENDED_ERROR } from './upstream-answer.js';

// Writes the messages that clients get.

/** The Extended DNS Error codes (RFC 8914). */
export const ERROR_CODE = {
  other: 0,
  stale: 3,
  staleNxDomain: 19,
  notReady: 14,
  blocked: 15,
  prohibited: 18,
  unreachable: 22,
} as const;
export type ExtendedError = readonly [code: number, text: string];

/** A padded reply's length is a multiple of this many bytes (RFC 8467, section 4.1). */
const PADDED_TO = 468;

/** The SOA record in a blocked answer's authority section. It tells devices how long to cache the NXDOMAIN. */
const BLOCK_SOA: string = Buffer.concat([
  ...[POINTER | HEADER_BYTES, TYPE.soa, CLASS.in].map((field) => unsigned(field, 2)),
  unsigned(BLOCK_TTL, 4),
  withLength(
    Buffer.concat([
      wireName('reefbell.invalid'),
      Buffer.of(0),
      ...[1, 3600, 600, 86_400, BLOCK_TTL].map((field) => unsigned(field, 4)),
    ]),
  ),
]).toString('latin1');

export function errorOption([code, text]: ExtendedError): string {
  return option(EXTENDED_ERROR, String.fromCharCode(0, code) + text);
}

function optBytesFor({ opt }: ClientQuery, options: string): number {
  return opt ? OPT_BYTES + options.length : 0;
}

/** Gives a message the client's id, flags and spelling of the question, and an OPT record if the client sent one. */
function addressedTo(query: ClientQuery, message: Buffer, flags: number, rcode: number, options: string): Buffer {
  const { bytes, questionEnd, opt } = query;
  message[0] = bytes[0] as number;
  message[1] = bytes[1] as number;
  const echoed = query.flags & (FLAG.opcode | FLAG.recursionDesired | FLAG.checkingDisabled);
  const lowRcode = opt || rcode <= FLAG.rcode ? rcode & FLAG.rcode : RCODE.servFail;
  message.writeUInt16BE(FLAG.response | FLAG.recursionAvailable | echoed | flags | lowRcode, 2);
  message.writeUInt16BE(1, 4);
  for (let at = HEADER_BYTES; at < questionEnd; at++) message[at] = bytes[at] as number;
  if (opt) writeOpt(message, message.length - OPT_BYTES - options.length, rcode, opt.wantsDnssec, options);
  return message;
}

/** The reply to a query that can't be read. The reply is never longer than the query. */
export function bareReply(bytes: Buffer, rcode: number): Buffer {
  const message = Buffer.alloc(HEADER_BYTES);
  bytes.copy(message, 0, 0, 2);
  message.writeUInt16BE(FLAG.response | (bytes.readUInt16BE(2) & (FLAG.opcode | FLAG.recursionDesired)) | rcode, 2);
  return message;
}

/** A reply with no records. Without an extended error, it is never longer than the query. */
export function emptyReply(query: ClientQuery, rcode: number, error?: ExtendedError): Buffer {
  const options = error ? errorOption(error) : '';
  return addressedTo(query, Buffer.alloc(query.questionEnd + optBytesFor(query, options)), 0, rcode, options);
}

/** A reply that makes the client ask again over TCP. The reply is never longer than the query. */
export function truncatedReply(query: ClientQuery): Buffer {
  const message = Buffer.alloc(query.questionEnd + optBytesFor(query, ''));
  return addressedTo(query, message, FLAG.truncated, RCODE.noError, '');
}

/** `explanation` is an Extended DNS Error option. Its text is left out if the reply would otherwise exceed `room`. */
export function blockedReply(query: ClientQuery, explanation: string, room: number): Buffer {
  const size = query.questionEnd + BLOCK_SOA.length;
  const error = size + optBytesFor(query, explanation) <= room ? explanation : errorOption([ERROR_CODE.blocked, '']);
  const options = error + paddingFor(query, size + optBytesFor(query, error), room);
  const message = Buffer.allocUnsafe(size + optBytesFor(query, options)).fill(0, 0, HEADER_BYTES);
  message.writeUInt16BE(1, 8);
  message.write(BLOCK_SOA, query.questionEnd, 'latin1');
  return addressedTo(query, message, 0, RCODE.nxDomain, options);
}

/** Builds a reply from an answer that has been cached for `age` seconds. Returns undefined if it exceeds `room`. */
export function forwardedReply(
  query: ClientQuery,
  answer: UpstreamAnswer,
  age: number | 'stale',
  room: number,
): Buffer | undefined {
  const staleCode = answer.rcode === RCODE.nxDomain ? ERROR_CODE.staleNxDomain : ERROR_CODE.stale;
  const passed = (answer.opt?.options ?? '') + (age === 'stale' ? errorOption([staleCode, '']) : '');
  const optBytes = optBytesFor(query, passed);
  // RFC 2181, section 9: the additional section may be left out without calling the answer truncated.
  const size = answer.message.length + optBytes <= room ? answer.message.length : answer.additionalAt;
  if (size + optBytes > room) return undefined;
  const options = passed + paddingFor(query, size + optBytes, room);
  const message = Buffer.allocUnsafe(size + optBytesFor(query, options));
  message.write(answer.message, 0, size, 'latin1');
  if (size < answer.message.length) message.writeUInt16BE(0, 10);
  for (const at of answer.ttlOffsets) {
    if (age !== 0 && at < size) message.writeUInt32BE(age === 'stale' ? STALE_TTL : message.readUInt32BE(at) - age, at);
  }
  // RFC 6840, section 5.8: only a client that asked is told that the upstream validated the answer.
  const asksAuthenticity = (query.opt?.wantsDnssec || query.flags & FLAG.authenticData) && age !== 'stale';
  const flags = asksAuthenticity ? message.readUInt16BE(2) & FLAG.authenticData : 0;
  return addressedTo(query, message, flags, answer.rcode, options);
}

/** The padding that hides a reply's length, for a client that padded its own query over a connection (RFC 7830). */
function paddingFor({ opt }: ClientQuery, size: number, room: number): string {
  if (!opt?.isPadded || room < MOST_MESSAGE_BYTES || size + PADDED_TO + 4 > room) return '';
  return option(PADDING, '\0'.repeat((PADDED_TO - ((size + 4) % PADDED_TO)) % PADDED_TO));
}
