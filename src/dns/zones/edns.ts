import { DNSSEC_OK, TYPE, UDP_BYTES, unsigned } from '../wire.js';

export interface Edns {
  version: number;
  wantsDnssec: boolean;
}

/** The upper bits of the response code BADVERS, which is 16. */
const BAD_VERSION = 1;

/** Reads the EDNS version and the DO bit from an OPT record's TTL field. */
export function ednsFrom(ttl: number): Edns {
  return { version: (ttl >>> 16) & 0xff, wantsDnssec: (ttl & DNSSEC_OK) !== 0 };
}

/** Adds the OPT record that an answer must have when its query had one. Only version 0 exists. */
export function withOpt(message: Buffer, edns: Edns | undefined): Buffer {
  if (!edns) return message;
  const extended = Buffer.concat([
    message,
    Buffer.of(0),
    unsigned(TYPE.opt, 2),
    unsigned(UDP_BYTES, 2),
    Buffer.of(edns.version > 0 ? BAD_VERSION : 0, 0),
    unsigned(edns.wantsDnssec ? DNSSEC_OK : 0, 2),
    unsigned(0, 2),
  ]);
  extended.writeUInt16BE(message.readUInt16BE(10) + 1, 10);
  return extended;
}
