import { createSocket, type RemoteInfo, type Socket, type SocketOptions } from 'node:dgram';
import { once } from 'node:events';
import { isIPv6 } from 'node:net';
import { isWildcard } from '../../core/address.js';
import { remember } from '../../core/collections.js';
import { machineAddresses } from './machine-addresses.js';

/** The buffer is large because hundreds of secondaries answer a NOTIFY and ask for the SOA at the same moment. */
const RECEIVE_BUFFER: number = 2 * 1024 * 1024;
const PEERS_KEPT = 10_000;

/**
 * Skips the host name lookup, because every address here is already an IP address. Node's own lookup would delay each
 * reply until the next tick.
 */
const asGiven: SocketOptions['lookup'] = (address, family, found) => found(null, address, Number(family));

export interface UdpHandlers {
  /** An answer must be sent on `socket`. */
  message(bytes: Buffer, sender: RemoteInfo, socket: Socket): void;
  error(error: unknown): void;
}

/**
 * Listens on a UDP port. A client ignores an answer that doesn't come from the address that it asked, and Node can't
 * tell which address a packet was sent to. So each of the machine's addresses gets a socket, as well as the wildcard.
 */
export class UdpListener {
  handlers: UdpHandlers | undefined;
  private readonly sockets = new Map<string, Socket>();
  /** Maps a peer's address to the address of this machine that the peer last connected to. */
  private readonly knownAs = new Map<string, string>();

  private constructor(
    private readonly host: string,
    private readonly port: number,
  ) {}

  static async open(host: string, port: number): Promise<UdpListener> {
    const listener = new UdpListener(host, port);
    await listener.bind(host);
    await listener.followAddresses();
    return listener;
  }

  /** Opens and closes sockets for the addresses that the machine has gained and lost. */
  async followAddresses(): Promise<void> {
    if (!isWildcard(this.host) || !this.sockets.has(this.host)) return;
    const present = machineAddresses().filter((address) => isIPv6(this.host) || !isIPv6(address));
    for (const address of this.sockets.keys())
      if (address !== this.host && !present.includes(address)) void this.unbind(address);
    // An address that isn't ready yet is served by the socket for all addresses until the next call.
    await Promise.allSettled(present.filter((own) => !this.sockets.has(own)).map((own) => this.bind(own)));
  }

  noteConnection(peer: string, own: string): void {
    remember(this.knownAs, peer, own, PEERS_KEPT);
  }

  /** Sends from the address that the peer last connected to, or else from `usual`. */
  send(bytes: Buffer, peer: string, port: number, usual: string, sent: (error: unknown) => void): void {
    const from =
      [this.knownAs.get(peer), usual].find((own) => own && this.sockets.has(own) && isIPv6(own) === isIPv6(peer)) ??
      this.host;
    this.sockets.get(from)?.send(bytes, port, isIPv6(from) && !isIPv6(peer) ? `::ffff:${peer}` : peer, sent);
  }

  async close(): Promise<void> {
    await Promise.all([...this.sockets.keys()].map((address) => this.unbind(address)));
  }

  private async bind(address: string): Promise<void> {
    const socket = createSocket({
      type: isIPv6(address) ? 'udp6' : 'udp4',
      reuseAddr: isWildcard(this.host),
      lookup: asGiven,
    });
    this.sockets.set(address, socket);
    try {
      const listening = once(socket, 'listening');
      socket.bind(this.port, address);
      await listening;
    } catch (error) {
      await this.unbind(address);
      throw error;
    }
    socket.on('message', (bytes, sender) => this.handlers?.message(bytes, sender, socket));
    socket.on('error', (error) => this.handlers?.error(error));
    try {
      socket.setRecvBufferSize(RECEIVE_BUFFER);
    } catch {
      // Linux reduces a size that is too large, but some systems refuse it. Their default size is good enough.
    }
  }

  private async unbind(address: string): Promise<void> {
    const socket = this.sockets.get(address);
    this.sockets.delete(address);
    if (socket) await new Promise<void>((resolve) => socket.close(resolve));
  }
}
