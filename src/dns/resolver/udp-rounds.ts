import type { RemoteInfo, Socket } from 'node:dgram';
import type { UdpHandlers } from '../transport/udp-listener.js';
import type { DnsReply } from './resolver.js';

interface Packet {
  query: Buffer;
  sender: RemoteInfo;
  socket: Socket;
}

/**
 * Gives the handler for a resolver's UDP packets. Packets that arrive together are all answered first and then all sent,
 * which keeps the CPU's caches warm for each of the two steps.
 */
export function answerInRounds(answer: (query: Buffer, address: string) => DnsReply): UdpHandlers['message'] {
  let waiting: Packet[] = [];

  function send({ sender, socket }: Packet, reply: Buffer): void {
    try {
      if (reply.length > 0) socket.send(reply, sender.port, sender.address);
    } catch {
      // The socket was closed meanwhile, or the sender's port is 0. The reply is dropped, as if the network had lost
      // it.
    }
  }

  function round(): void {
    const packets = waiting;
    waiting = [];
    const replies = packets.map(({ query, sender }) => answer(query, sender.address));
    packets.forEach((packet, at) => {
      const reply = replies[at] as DnsReply;
      if (reply instanceof Promise) void reply.then((late) => send(packet, late));
      else send(packet, reply);
    });
  }

  return (query, sender, socket) => {
    if (waiting.push({ query, sender, socket }) === 1) setImmediate(round);
  };
}
