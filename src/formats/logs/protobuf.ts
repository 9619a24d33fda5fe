import protobuf from 'protobufjs/minimal.js';
import { clientOf } from './client.js';
import { dnsName } from './events.js';

const WIRE = { varint: 0, bytes: 2, fixed32: 5 };

/** A Protocol Buffers message, by field number. A field that is missing or of another kind reads as empty. */
export class Fields {
  private readonly numbers = new Map<number, number>();
  private readonly buffers: [field: number, bytes: Buffer][] = [];

  /** Throws if the message is broken. */
  constructor(bytes: Buffer = Buffer.alloc(0)) {
    for (const reader = protobuf.Reader.create(bytes); reader.pos < reader.len; ) {
      const tag = reader.uint32();
      const [field, wire] = [tag >>> 3, tag & 7];
      if (wire === WIRE.varint) this.numbers.set(field, reader.uint32());
      else if (wire === WIRE.fixed32) this.numbers.set(field, reader.fixed32());
      else if (wire === WIRE.bytes) this.buffers.push([field, reader.bytes() as Buffer]);
      else reader.skipType(wire);
    }
  }

  number(field: number): number {
    return this.numbers.get(field) ?? 0;
  }

  bytes(field: number): Buffer | undefined {
    return this.buffers.find(([number]) => number === field)?.[1];
  }

  text(field: number): string {
    return this.bytes(field)?.toString() ?? '';
  }

  message(field: number): Fields {
    return new Fields(this.bytes(field));
  }

  messages(field: number): Fields[] {
    return this.buffers.flatMap(([number, bytes]) => (number === field ? new Fields(bytes) : []));
  }

  address(field: number): string | undefined {
    const bytes = this.bytes(field);
    if (bytes?.length === 16) return clientOf(bytes.toString('hex').replace(/.{4}(?!$)/g, '$&:'));
    return bytes?.length === 4 ? bytes.join('.') : undefined;
  }
}

/** Replaces unprintable bytes with `?`. A name in wire form may hold any byte, which a text log would have escaped. */
export function wireName(name: string): string {
  return dnsName(name.replace(/[^!-~]/g, '?'));
}
