import type { Socket } from 'node:net';
import { clientNetwork } from '../../core/address.js';
import { addTo } from '../../core/collections.js';
import { endOfTurn } from '../../core/event-loop.js';
import type { Clock } from '../../core/time.js';
import { MessageSplitter } from '../transport/frames.js';
import { peerAddress } from '../transport/sockets.js';
import { isRequest, MOST_QUERY_BYTES, withLength } from '../wire.js';
import { IDLE_TIME, MOST_CONNECTIONS, MOST_CONNECTIONS_PER_ADDRESS, STALL_TIME, TRANSFER_TIME } from './limits.js';
import type { Monitor } from './monitor.js';
import type { Peer } from './request.js';
import type { Responder } from './responder.js';

interface Connection {
  socket: Socket;
  peer: Peer;
  network: string;
  deadline: number;
  isTransferring: boolean;
}

/**
 * Resolves once the system has taken the bytes, which gives back-pressure. The result is false if the peer has gone.
 */
function send(socket: Socket, bytes: Buffer): Promise<boolean> {
  return new Promise((resolve) => socket.write(withLength(bytes), (error) => resolve(!error && !socket.destroyed)));
}

/** Each connection's requests are answered one at a time, and no more is read meanwhile. */
export class TcpService {
  private readonly connections = new Set<Connection>();
  private readonly perNetwork = new Map<string, number>();

  constructor(
    private readonly responder: Responder,
    private readonly monitor: Monitor,
    private readonly clock: Clock,
  ) {}

  accept(socket: Socket): void {
    // A peer that resets its connection is no fault of ours.
    socket.on('error', () => undefined);
    const address = peerAddress(socket.remoteAddress);
    if (!address || !this.makeRoom(clientNetwork(address))) {
      socket.destroy();
      return;
    }
    const connection: Connection = {
      socket,
      peer: { address, transport: 'tcp' },
      network: clientNetwork(address),
      deadline: this.clock() + IDLE_TIME,
      isTransferring: false,
    };
    this.connections.add(connection);
    addTo(this.perNetwork, connection.network);
    this.serve(connection)
      .catch(() => undefined)
      .finally(() => this.close(connection));
  }

  closeOverdue(): void {
    const now = this.clock();
    for (const connection of this.connections) {
      if (now < connection.deadline) continue;
      if (connection.isTransferring) this.monitor.refused('timeout');
      this.close(connection);
    }
  }

  stop(): void {
    for (const connection of this.connections) this.close(connection);
  }

  /**
   * At the limit, closes the oldest connection that isn't transferring, so that strangers can't shut secondaries out.
   */
  private makeRoom(network: string): boolean {
    const hasShare = (this.perNetwork.get(network) ?? 0) < MOST_CONNECTIONS_PER_ADDRESS;
    if (hasShare && this.connections.size < MOST_CONNECTIONS) return true;
    this.monitor.refused('connection_limit');
    if (!hasShare) return false;
    for (const connection of this.connections) {
      if (connection.isTransferring) continue;
      this.close(connection);
      return true;
    }
    return false;
  }

  private close(connection: Connection): void {
    if (!this.connections.delete(connection)) return;
    connection.socket.destroy();
    addTo(this.perNetwork, connection.network, -1);
    if (this.perNetwork.get(connection.network) === 0) this.perNetwork.delete(connection.network);
  }

  private async serve(connection: Connection): Promise<void> {
    const splitter = new MessageSplitter();
    for await (const chunk of connection.socket) {
      splitter.add(chunk);
      while (splitter.nextLength <= MOST_QUERY_BYTES) {
        const bytes = splitter.next();
        if (!bytes) break;
        if (!isRequest(bytes)) return this.monitor.refused('malformed');
        if (!(await this.answer(connection, bytes))) return;
      }
      if (splitter.nextLength > MOST_QUERY_BYTES) return this.monitor.refused('malformed');
    }
  }

  /** Answers one request. Returns false if the connection should be closed. */
  private async answer(connection: Connection, bytes: Buffer): Promise<boolean> {
    const { socket, peer } = connection;
    try {
      const request = this.responder.admit(bytes, peer);
      connection.isTransferring = request.kind === 'transfer';
      const end = this.clock() + (connection.isTransferring ? TRANSFER_TIME : IDLE_TIME);
      const extend = (): void => {
        connection.deadline = Math.min(end, this.clock() + STALL_TIME);
      };
      extend();
      for await (const message of this.responder.answer(request, peer)) {
        if (!(await send(socket, message))) return false;
        extend();
        await endOfTurn();
      }
    } catch (error) {
      this.monitor.failed(error);
      return false;
    }
    connection.isTransferring = false;
    connection.deadline = this.clock() + IDLE_TIME;
    return !socket.destroyed;
  }
}
