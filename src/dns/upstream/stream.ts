import type { Socket } from 'node:net';
import { SECOND } from '../../core/time.js';
import { MessageSplitter } from '../transport/frames.js';
import { HEADER_BYTES, withLength } from '../wire.js';
import type { Exchanger } from './exchange.js';
import { isReplyTo, Silence, UPSTREAM_TIMEOUT, withRandomId } from './exchange.js';

const IDLE_CONNECTION: number = 20 * SECOND;

/** The upstream closed a connection that had been working, as it may do at any time (RFC 7766, section 6.2.3). */
class Dropped extends Error {}

interface Waiting {
  query: Buffer;
  questionEnd: number;
  resolve(reply: Buffer): void;
  reject(error: unknown): void;
}

interface Connection {
  socket: Socket;
  /** The queries that are waiting for a reply, by message id. */
  waiting: Map<number, Waiting>;
  replies: number;
}

/** Sends many queries over one TCP or TLS connection, and takes their replies in any order. */
export class StreamExchanger implements Exchanger {
  private connection: Connection | undefined;

  constructor(private readonly connect: () => Socket) {}

  async exchange(query: Buffer, questionEnd: number): Promise<Buffer> {
    const deadline = performance.now() + UPSTREAM_TIMEOUT;
    for (let left = UPSTREAM_TIMEOUT; left > 0; left = deadline - performance.now()) {
      try {
        return await this.send(query, questionEnd, left);
      } catch (error) {
        if (!(error instanceof Dropped)) throw error;
      }
    }
    throw new Silence();
  }

  close(): void {
    this.connection?.socket.destroy();
  }

  private send(template: Buffer, questionEnd: number, timeout: number): Promise<Buffer> {
    if (!this.connection?.socket.writable) this.connection = this.open();
    const { connection } = this;
    const { socket, waiting, replies: repliesBefore } = connection;
    let query = withRandomId(template);
    while (waiting.has(query.readUInt16BE(0))) query = withRandomId(template);
    let timer: NodeJS.Timeout | undefined;
    return new Promise<Buffer>((resolve, reject) => {
      waiting.set(query.readUInt16BE(0), { query, questionEnd, resolve, reject });
      timer = setTimeout(() => {
        reject(new Silence());
        // A router can drop a connection without closing it, so one that has had no replies at all is replaced.
        if (connection.replies === repliesBefore && timeout === UPSTREAM_TIMEOUT) socket.destroy();
      }, timeout);
      socket.write(withLength(query));
    }).finally(() => {
      clearTimeout(timer);
      waiting.delete(query.readUInt16BE(0));
    });
  }

  private open(): Connection {
    const socket = this.connect().setNoDelay();
    const connection: Connection = { socket, waiting: new Map(), replies: 0 };
    const splitter = new MessageSplitter();
    let fault: unknown = new Error('it closed the connection');
    socket.setTimeout(IDLE_CONNECTION, () => socket.destroy());
    socket.on('data', (chunk) => {
      splitter.add(chunk);
      for (let reply = splitter.next(); reply; reply = splitter.next()) {
        const asked = reply.length >= HEADER_BYTES ? connection.waiting.get(reply.readUInt16BE(0)) : undefined;
        if (!asked || !isReplyTo(asked.query, asked.questionEnd, reply)) continue;
        connection.replies++;
        asked.resolve(reply);
      }
    });
    socket.on('error', (error) => {
      fault = error;
    });
    socket.on('close', () => {
      for (const { reject } of connection.waiting.values()) reject(connection.replies > 0 ? new Dropped() : fault);
    });
    return connection;
  }
}
