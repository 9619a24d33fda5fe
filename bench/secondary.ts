import { createHmac } from 'node:crypto';
import { createSocket, type Socket } from 'node:dgram';
import { once } from 'node:events';
import { connect } from 'node:net';
import { type Answer, decode, encode, type RecordType } from 'dns-packet';
import type { ProfileSecrets } from '../src/contract/set-up.js';

const [TSIG, ANY, FUDGE] = [250, 255, 300];

function wireName(name: string): Buffer {
  return Buffer.concat(`${name}.`.split('.').map((label) => Buffer.from([label.length, ...Buffer.from(label)])));
}

function words(...values: number[]): Buffer {
  return Buffer.from(values.flatMap((value) => [value >> 8, value & 255]));
}

/** A request with its TSIG record (RFC 8945), after its length. */
function signedRequest({ zone, tsig }: ProfileSecrets, serial?: number): Buffer {
  const soa: Answer = { type: 'SOA', name: zone, data: { mname: '.', rname: '.', serial } };
  const type = (serial === undefined ? 'AXFR' : 'IXFR') as RecordType;
  const message = encode({ id: 1, questions: [{ type, name: zone }], authorities: serial === undefined ? [] : [soa] });
  const time = Buffer.alloc(6);
  time.writeUIntBE(Math.floor(Date.now() / 1000), 0, 6);
  const [key, timed] = [wireName(tsig.name), Buffer.concat([wireName(tsig.algorithm), time, words(FUDGE)])];
  const mac = createHmac('sha256', Buffer.from(tsig.secret, 'base64'))
    .update(Buffer.concat([message, key, words(ANY, 0, 0), timed, words(0, 0)]))
    .digest();
  const data = Buffer.concat([timed, words(mac.length), mac, words(1, 0, 0)]);
  const signed = Buffer.concat([message, key, words(TSIG, ANY, 0, 0, data.length), data]);
  signed.writeUInt16BE(1, 10);
  return Buffer.concat([words(signed.length), signed]);
}

/** The messages that answer a request, until the caller has had enough. */
async function* replies(port: number, request: Buffer): AsyncGenerator<Buffer> {
  const socket = connect(port, '127.0.0.1');
  socket.write(request);
  let rest: Buffer = Buffer.alloc(0);
  for await (const chunk of socket) {
    rest = rest.length > 0 ? Buffer.concat([rest, chunk]) : chunk;
    while (rest.length >= 2 && rest.length >= 2 + rest.readUInt16BE(0)) {
      const message = rest.subarray(2, 2 + rest.readUInt16BE(0));
      rest = rest.subarray(2 + message.length);
      const code = message.readUInt8(3) & 15;
      if (code !== 0) throw new Error(`a transfer failed with DNS error ${code}`);
      yield message;
    }
  }
  throw new Error('a transfer was cut short');
}

/** A signed AXFR of that many records. It only counts them, so that the server is what is timed. */
export async function axfr(port: number, profile: ProfileSecrets, records: number): Promise<void> {
  let seen = 0;
  for await (const message of replies(port, signedRequest(profile))) {
    seen += message.readUInt16BE(6);
    if (seen >= records) return;
  }
}

/** The records of the first message that answers a signed IXFR. */
export async function firstMessage(
  port: number,
  profile: ProfileSecrets,
  serial: number | undefined,
): Promise<Answer[]> {
  for await (const message of replies(port, signedRequest(profile, serial))) return decode(message).answers ?? [];
  return [];
}

/** Answers NOTIFY and makes a signed IXFR, as a resolver does, but keeps no zone: 200 real ones wouldn't fit. */
export class Secondary {
  /** Owners in the last difference. */
  changed: string[] = [];
  private readonly socket: Socket = createSocket('udp4');
  private turn: Promise<void> = Promise.resolve();

  async listen(): Promise<number> {
    await once(this.socket.bind(0, '127.0.0.1').unref(), 'listening');
    return this.socket.address().port;
  }

  follow(port: number, profile: ProfileSecrets, first: number): void {
    let serial = first;
    const fetch = async (): Promise<void> => {
      for await (const message of replies(port, signedRequest(profile, serial))) {
        const { answers = [] } = decode(message);
        const [soa, second] = answers;
        if (soa?.type !== 'SOA' || (second && second.type !== 'SOA')) throw new Error('an IXFR gave no difference');
        serial = soa.data.serial ?? serial;
        if (second) this.changed = answers.map(({ name }) => name);
        return;
      }
    };
    this.socket.on('message', (notify, from) => {
      const { id, flags, questions } = decode(notify);
      this.socket.send(encode({ type: 'response', id, flags, questions }), from.port, from.address);
      this.turn = this.turn.then(fetch).catch((error) => console.log(`  ${error.message}`));
    });
  }

  close(): void {
    this.socket.close();
  }
}
