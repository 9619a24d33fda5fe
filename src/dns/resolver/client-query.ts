import { CLASS, FLAG, HEADER_BYTES, MOST_QUERY_BYTES, TYPE, unsigned, wireName } from '../wire.js';
import type { Opt } from './records.js';
import { check, MessageReader, OPT_BYTES, unlessMalformed, writeOpt } from './records.js';

/** A query needs an OPT record and a TSIG record at most. */
const MOST_RECORDS = 4;

export interface ClientQuery {
  bytes: Buffer;
  flags: number;
  name: string;
  type: number;
  class: number;
  /** Where the question ends in `bytes`. */
  questionEnd: number;
  opt: Opt | undefined;
  /** Whether the query has a record besides OPT, such as a TSIG signature, which is meant for one server and can't be passed on. */
  hasRecords: boolean;
}

function read(bytes: Buffer): ClientQuery {
  const reader = new MessageReader(bytes);
  const others = bytes.readUInt16BE(6) + bytes.readUInt16BE(8);
  const records = others + bytes.readUInt16BE(10);
  check(bytes.length <= MOST_QUERY_BYTES && bytes.readUInt16BE(4) === 1 && records <= MOST_RECORDS);
  const query: ClientQuery = {
    bytes,
    flags: bytes.readUInt16BE(2),
    name: reader.name(),
    type: reader.short(),
    class: reader.short(),
    questionEnd: reader.at,
    opt: undefined,
    hasRecords: false,
  };
  for (let index = 0; index < records; index++) {
    const owner = reader.name();
    if (reader.short() === TYPE.opt) {
      check(!query.opt && owner === '' && index >= others);
      query.opt = reader.opt();
    } else {
      query.hasRecords = true;
      reader.skip(6);
      reader.skip(reader.short());
    }
  }
  return query;
}

/** Returns undefined if the query is malformed. */
export function readClientQuery(bytes: Buffer): ClientQuery | undefined {
  return unlessMalformed(read, bytes);
}

/** Builds a query that the resolver sends for itself, such as a loop test or a PTR lookup for a device's name. */
export function ownQuery(name: string, type: number): ClientQuery {
  const header = [0, FLAG.recursionDesired, 1, 0, 0, 0].map((field) => unsigned(field, 2));
  return read(Buffer.concat([...header, wireName(name), unsigned(type, 2), unsigned(CLASS.in, 2)]));
}

const PASSED_FLAGS = FLAG.recursionDesired | FLAG.checkingDisabled;

/** The cache key. Two queries share one only if they come from the same network and must get the same answer. */
export function keyOfQuery({ name, type, flags, opt }: ClientQuery, networkId: string): string {
  const variant = (flags & PASSED_FLAGS) + (opt?.wantsDnssec ? 1 : 0);
  return (
    String.fromCharCode(type >> 8, type & 255, variant >> 4, variant & 15, networkId.length) +
    networkId +
    name +
    (opt?.options ? ` ${opt.options}` : '')
  );
}

/** The message to send upstream, with an id of 0. It always asks for the AD bit, so that one answer suits every client. */
export function upstreamMessage({ bytes, flags, questionEnd, opt }: ClientQuery, withEdns: boolean): Buffer {
  const options = opt?.options ?? '';
  const message = Buffer.alloc(questionEnd + (withEdns ? OPT_BYTES + options.length : 0));
  message.writeUInt16BE((flags & PASSED_FLAGS) | FLAG.authenticData, 2);
  message.writeUInt16BE(1, 4);
  bytes.copy(message, HEADER_BYTES, HEADER_BYTES, questionEnd);
  if (withEdns) writeOpt(message, questionEnd, 0, opt?.wantsDnssec ?? false, options);
  return message;
}
