import { addressOf } from '../../core/address.js';
import { FLAG, RCODE, TYPE } from '../wire.js';
import { LONGEST_CACHED, LONGEST_CACHED_NEGATIVE } from './limits.js';
import type { Opt } from './records.js';
import { check, MessageReader, unlessMalformed } from './records.js';

const SVCB_HINT_BYTES: Record<number, number> = { 4: 4, 6: 16 };
export const EXTENDED_ERROR = 15;

/** An upstream's answer, ready to be cached and to be sent to any client. */
export interface UpstreamAnswer {
  /** The message without its OPT record, as Latin-1. A string takes a fraction of the memory of a small Buffer. */
  message: string;
  /** The response code, including its upper bits from the OPT record. */
  rcode: number;
  opt: Opt | undefined;
  ttlOffsets: number[];
  /** Where the additional section starts. */
  additionalAt: number;
  /** How many seconds the answer may be cached for. */
  lifetime: number;
  /** The names and addresses that the answer leads to. */
  aliases: string[];
  addresses: string[];
  /** The first PTR record's name. */
  pointer: string | undefined;
}

function readAddress(reader: MessageReader, size: number): string {
  reader.skip(size);
  const bytes = reader.message.subarray(reader.at - size, reader.at);
  return size === 4 ? bytes.join('.') : addressOf(BigInt(`0x${bytes.toString('hex')}`), true);
}

/** Adds the address, alias or PTR name in one record of the answer section to `answer`. */
function readTargets(reader: MessageReader, type: number, end: number, answer: UpstreamAnswer): void {
  const size = end - reader.at;
  if ((type === TYPE.a && size === 4) || (type === TYPE.aaaa && size === 16))
    answer.addresses.push(readAddress(reader, size));
  else if (type === TYPE.cname) answer.aliases.push(reader.name());
  else if (type === TYPE.ptr) answer.pointer ??= reader.name();
  else if (type === TYPE.svcb || type === TYPE.https) {
    // A browser can connect to such a record's target or to its address hints without asking for an A record.
    reader.skip(2);
    const target = reader.name();
    if (target) answer.aliases.push(target);
    while (reader.at < end) {
      const [hintBytes, length] = [SVCB_HINT_BYTES[reader.short()], reader.short()];
      const next = reader.at + length;
      while (hintBytes && reader.at + hintBytes <= next) answer.addresses.push(readAddress(reader, hintBytes));
      reader.skip(next - reader.at);
    }
  }
}

function read(bytes: Buffer): UpstreamAnswer {
  const reader = new MessageReader(bytes);
  reader.name();
  const askedType = reader.short();
  reader.skip(2);
  const answers = bytes.readUInt16BE(6);
  const firstAdditional = answers + bytes.readUInt16BE(8);
  const records = firstAdditional + bytes.readUInt16BE(10);
  const answer: UpstreamAnswer = {
    message: '',
    rcode: bytes.readUInt16BE(2) & FLAG.rcode,
    opt: undefined,
    ttlOffsets: reader.ttlOffsets,
    additionalAt: reader.at,
    lifetime: LONGEST_CACHED,
    aliases: [],
    addresses: [],
    pointer: undefined,
  };
  let [hasData, hasSoa, kept, keptEnd] = [false, false, 0, reader.at];
  // Reading stops at the OPT record, which is removed. Removing it would break the compression pointers in later
  // records, so those records, which are optional, are dropped too.
  for (; kept < records; kept++) {
    reader.name();
    const type = reader.short();
    if (type === TYPE.opt) {
      check(kept >= firstAdditional);
      answer.opt = reader.opt();
      answer.rcode |= answer.opt.upperRcode << 4;
      break;
    }
    reader.skip(2);
    const ttl = reader.ttl();
    keptEnd = reader.short() + reader.at;
    check(keptEnd <= bytes.length);
    // RFC 2181, section 8: a TTL with its top bit set counts as 0.
    answer.lifetime = Math.min(answer.lifetime, ttl < 2 ** 31 ? ttl : 0);
    if (kept < answers) {
      hasData ||= type === askedType || askedType === TYPE.any;
      readTargets(reader, type, keptEnd, answer);
    } else if (kept < firstAdditional && type === TYPE.soa && !hasData && keptEnd - reader.at > 20) {
      hasSoa = true;
      answer.lifetime = Math.min(answer.lifetime, bytes.readUInt32BE(keptEnd - 4), LONGEST_CACHED_NEGATIVE);
    }
    check(reader.at <= keptEnd);
    reader.at = keptEnd;
    if (kept < firstAdditional) answer.additionalAt = keptEnd;
  }
  // RFC 2308, section 5: a negative answer is cached only if it has an SOA record.
  if (!isConclusive(answer) || !(hasData || hasSoa)) answer.lifetime = 0;
  const message = Buffer.from(bytes.subarray(0, keptEnd));
  message.writeUInt16BE(kept - firstAdditional, 10);
  answer.message = message.toString('latin1');
  return answer;
}

/** Returns undefined if the message is malformed. The caller must have checked the message's question. */
export function readUpstreamAnswer(bytes: Buffer): UpstreamAnswer | undefined {
  return unlessMalformed(read, bytes);
}

/** Whether the answer is NOERROR or NXDOMAIN, and not a failure. */
export function isConclusive({ rcode }: UpstreamAnswer): boolean {
  return rcode === RCODE.noError || rcode === RCODE.nxDomain;
}

/** Whether the upstream failed the answer because its signatures are wrong (RFC 8914, codes 6 to 12). */
function isBogus({ opt }: UpstreamAnswer): boolean {
  const options = Buffer.from(opt?.options ?? '', 'latin1');
  for (let at = 0; at + 6 <= options.length; at += 4 + options.readUInt16BE(at + 2)) {
    const code = options.readUInt16BE(at + 4);
    if (options.readUInt16BE(at) === EXTENDED_ERROR && code >= 6 && code <= 12) return true;
  }
  return false;
}

/** Whether the answer must be used, instead of another upstream's answer or a stale one from the cache. */
export function isFinal(answer: UpstreamAnswer): boolean {
  return isConclusive(answer) || isBogus(answer);
}
