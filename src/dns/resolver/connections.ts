import type { Socket } from 'node:net';
import { clientNetwork, isLoopback } from '../../core/address.js';
import { addTo } from '../../core/collections.js';
import { SECOND } from '../../core/time.js';
import { MessageSplitter } from '../transport/frames.js';
import { peerAddress } from '../transport/sockets.js';
import { MOST_QUERY_BYTES, withLength } from '../wire.js';
import type { DnsReply } from './resolver.js';

const MOST_CONNECTIONS = 10_000;
/** The limit for one IPv4 address or IPv6 /64, which may be a whole office. */
const MOST_FROM_ONE_NETWORK = 500;
/** A whole query must arrive within this time, so that a slow drip of bytes can't hold a connection open. */
export const IDLE_CONNECTION_TIME: number = 30 * SECOND;
/** Past this many unanswered queries, a connection is not read until some are answered. */
export const MOST_OPEN_QUERIES = 100;

/** A client is disconnected if it leaves more than this many bytes of answers unread. */
const MOST_UNREAD_BYTES: number = 2 ** 18;

/** Limits the number of the resolver's TCP, DoT and DoH connections. */
export class ConnectionGate {
  /** Maps each connection to its sender's network. The oldest comes first. */
  private readonly open = new Map<Socket, string>();
  private readonly perNetwork = new Map<string, number>();

  /** At the limit, the oldest connection is closed to make room, so that idle strangers can't shut clients out. */
  admit(socket: Socket): boolean {
    socket.on('error', () => undefined);
    const address = peerAddress(socket.remoteAddress);
    const network = address ? clientNetwork(address) : '';
    if (!address || (!isLoopback(address) && (this.perNetwork.get(network) ?? 0) >= MOST_FROM_ONE_NETWORK)) {
      socket.destroy();
      return false;
    }
    const [oldest] = this.open.size >= MOST_CONNECTIONS ? this.open.keys() : [];
    if (oldest) this.close(oldest);
    this.open.set(socket, network);
    addTo(this.perNetwork, network);
    socket.once('close', () => this.close(socket));
    return true;
  }

  closeAll(): void {
    for (const socket of this.open.keys()) this.close(socket);
  }

  private close(socket: Socket): void {
    const network = this.open.get(socket);
    if (network === undefined) return;
    this.open.delete(socket);
    addTo(this.perNetwork, network, -1);
    if (this.perNetwork.get(network) === 0) this.perNetwork.delete(network);
    socket.destroy();
  }
}

/** Answers the queries of one TCP or TLS connection, in the order in which their answers are ready (RFC 7766). */
export function serveConnection(socket: Socket, answer: (query: Buffer) => DnsReply): void {
  const splitter = new MessageSplitter();
  const idle = setTimeout(() => socket.destroy(), IDLE_CONNECTION_TIME);
  let unanswered = 0;
  let isWaitingForTurn = false;

  function send(reply: Buffer): void {
    unanswered--;
    if (reply.length === 0 || socket.writableLength > MOST_UNREAD_BYTES) socket.destroy();
    else socket.write(withLength(reply));
    scheduleWork();
  }

  /** Other clients get a turn between two rounds of one connection's queries. */
  function scheduleWork(): void {
    if (!isWaitingForTurn) setImmediate(work);
    isWaitingForTurn = true;
  }

  function work(): void {
    isWaitingForTurn = false;
    for (let taken = 0; taken < MOST_OPEN_QUERIES && unanswered < MOST_OPEN_QUERIES; taken++) {
      if (socket.destroyed || socket.writableNeedDrain) return;
      if (splitter.nextLength > MOST_QUERY_BYTES) return void socket.destroy();
      const query = splitter.next();
      if (!query) return void (socket.readableEnded && unanswered === 0 ? socket.end() : socket.resume());
      idle.refresh();
      unanswered++;
      const reply = answer(query);
      if (reply instanceof Promise) void reply.then(send);
      else send(reply);
    }
  }

  socket.on('error', () => undefined).on('close', () => clearTimeout(idle));
  socket.on('drain', scheduleWork).on('end', scheduleWork);
  socket.on('data', (chunk) => {
    splitter.add(chunk);
    socket.pause();
    scheduleWork();
  });
}
