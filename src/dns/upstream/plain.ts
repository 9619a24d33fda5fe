import { createSocket } from 'node:dgram';
import { connect, isIPv6 } from 'node:net';
import { FLAG } from '../wire.js';
import type { UpstreamAddress } from './address.js';
import type { Exchanger } from './exchange.js';
import { isReplyTo, Silence, UPSTREAM_TIMEOUT, withRandomId } from './exchange.js';
import { StreamExchanger } from './stream.js';

const RESEND_AFTER = 1500;

/** Asks over UDP, and again over TCP if the reply is truncated. */
export class PlainExchanger implements Exchanger {
  private readonly tcp: StreamExchanger;

  constructor(private readonly address: UpstreamAddress) {
    this.tcp = new StreamExchanger(() => connect({ host: address.host, port: address.port }));
  }

  async exchange(query: Buffer, questionEnd: number): Promise<Buffer> {
    const reply = await this.overUdp(withRandomId(query), questionEnd);
    return reply.readUInt16BE(2) & FLAG.truncated ? this.tcp.exchange(query, questionEnd) : reply;
  }

  close(): void {
    this.tcp.close();
  }

  /** Each query has a new socket, so the system gives it a random port and drops packets from any other sender. */
  private overUdp(query: Buffer, questionEnd: number): Promise<Buffer> {
    const { host, port } = this.address;
    const socket = createSocket({ type: isIPv6(host) ? 'udp6' : 'udp4' });
    let resending: NodeJS.Timeout | undefined;
    let deadline: NodeJS.Timeout | undefined;
    return new Promise<Buffer>((resolve, reject) => {
      deadline = setTimeout(() => reject(new Silence()), UPSTREAM_TIMEOUT);
      socket.on('error', reject).on('message', (reply) => isReplyTo(query, questionEnd, reply) && resolve(reply));
      const send = (): void => socket.send(query, (error) => error && reject(error));
      socket.once('connect', () => {
        send();
        resending = setInterval(send, RESEND_AFTER);
      });
      socket.connect(port, host);
    }).finally(() => {
      clearTimeout(deadline);
      clearInterval(resending);
      socket.close();
    });
  }
}
