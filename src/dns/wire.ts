export const HEADER_BYTES = 12;
export const MOST_NAME_BYTES = 255;
export const MOST_LABEL_BYTES = 63;
/** The two bits that make a compression pointer of an offset. */
export const POINTER = 0xc000;

export const FLAG = { response: 0x8000, opcode: 0x7800, authoritative: 0x0400, recursionDesired: 0x0100 } as const;
/** Shifted to their place among the flags. */
export const OPCODE = { query: 0, notify: 0x2000 } as const;
export const RCODE = { noError: 0, formErr: 1, servFail: 2, notImp: 4, refused: 5, notAuth: 9 } as const;
export const TYPE = { ns: 2, cname: 5, soa: 6, opt: 41, tsig: 250, ixfr: 251, axfr: 252 } as const;
export const CLASS = { in: 1, any: 255 } as const;

export function wireName(name: string): Buffer {
  const labels = name.split('.').map((label) => String.fromCharCode(label.length) + label);
  return Buffer.from(`${labels.join('')}\0`, 'latin1');
}

/** Big-endian. */
export function unsigned(value: number, size: number): Buffer {
  const bytes = Buffer.allocUnsafe(size);
  bytes.writeUIntBE(value, 0, size);
  return bytes;
}

export function withLength(bytes: Buffer): Buffer {
  return Buffer.concat([unsigned(bytes.length, 2), bytes]);
}
