export const HEADER_BYTES = 12;
export const MOST_NAME_BYTES = 255;
export const MOST_LABEL_BYTES = 63;
/** Setting these two bits in an offset turns the offset into a compression pointer. */
export const POINTER = 0xc000;

export const FLAG = {
  response: 0x8000,
  opcode: 0x7800,
  authoritative: 0x0400,
  truncated: 0x0200,
  recursionDesired: 0x0100,
  recursionAvailable: 0x0080,
  authenticData: 0x0020,
  checkingDisabled: 0x0010,
  rcode: 0x000f,
} as const;
/** The opcodes, already shifted to their position in the header's flags. */
export const OPCODE = { query: 0, notify: 0x2000 } as const;
export const RCODE = {
  noError: 0,
  formErr: 1,
  servFail: 2,
  nxDomain: 3,
  notImp: 4,
  refused: 5,
  notAuth: 9,
  badVersion: 16,
} as const;
export const TYPE = {
  a: 1,
  ns: 2,
  cname: 5,
  soa: 6,
  ptr: 12,
  aaaa: 28,
  opt: 41,
  ds: 43,
  svcb: 64,
  https: 65,
  tsig: 250,
  ixfr: 251,
  axfr: 252,
  any: 255,
} as const;
export const CLASS = { in: 1, any: 255 } as const;

/** The size of UDP message that passes through any network without being split. */
export const UDP_BYTES = 1232;
/** The DO ("DNSSEC OK") bit in an OPT record's flags. */
export const DNSSEC_OK = 0x8000;
export const MOST_QUERY_BYTES = 4096;
export const MOST_MESSAGE_BYTES = 0xffff;
export const DOH_TYPE = 'application/dns-message';

/** Only requests get a reply. If responses did too, two servers could answer each other for ever. */
export function isRequest(bytes: Buffer): boolean {
  return bytes.length >= HEADER_BYTES && (bytes.readUInt16BE(2) & FLAG.response) === 0;
}

export function wireName(name: string): Buffer {
  const labels = name.split('.').map((label) => String.fromCharCode(label.length) + label);
  return Buffer.from(`${labels.join('')}\0`, 'latin1');
}

/** Encodes an unsigned integer in `size` bytes, big-endian. */
export function unsigned(value: number, size: number): Buffer {
  const bytes = Buffer.allocUnsafe(size);
  bytes.writeUIntBE(value, 0, size);
  return bytes;
}

export function withLength(bytes: Buffer): Buffer {
  return Buffer.concat([unsigned(bytes.length, 2), bytes]);
}
