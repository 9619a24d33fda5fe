import type { Dependencies } from '../../jobs/dependencies.js';
import type { ZoneSource } from '../../publish/zones/zone.js';
import { openSockets, peerAddress } from '../transport/sockets.js';
import { isRequest } from '../wire.js';
import { type Counts, Monitor } from './monitor.js';
import { Notifier } from './notifier.js';
import { Responder } from './responder.js';
import { TcpService } from './tcp.js';
import { UdpService } from './udp.js';

export interface ZoneServer {
  /** The address that the server listens on. If port 0 was asked for, this has the port that was chosen. */
  address: string;
  stop(): Promise<void>;
  counts(): Counts;
}

/** How often deadlines and retries are compared with the clock. */
const TICK = 250;
const ADDRESS_SCAN = 2000;

/** Serves each profile's zone to its secondaries. The address is `HOST:PORT`, with IPv6 in brackets. */
export async function startZoneServer(
  source: ZoneSource,
  address: string,
  dependencies: Dependencies,
  publicHost: string = '',
): Promise<ZoneServer> {
  const { clock, log } = dependencies;
  const sockets = await openSockets(address, '--dns');
  const monitor = new Monitor(log);
  const responder = new Responder(source, monitor, clock);
  const tcp = new TcpService(responder, monitor, clock);
  const udp = new UdpService(responder, monitor, clock);
  const notifier = new Notifier(sockets.udp, publicHost, source, monitor, dependencies);
  const failed = (error: unknown): void => monitor.failed(error);

  sockets.tcp.on('error', failed).on('connection', (socket) => {
    const [peer, own] = [peerAddress(socket.remoteAddress), peerAddress(socket.localAddress)];
    if (peer && own) sockets.udp.noteConnection(peer, own);
    tcp.accept(socket);
  });
  sockets.udp.handlers = {
    error: failed,
    message(bytes, sender, socket): void {
      const from = peerAddress(sender.address);
      if (!from) return;
      if (isRequest(bytes)) udp.answer(bytes, from, sender, socket).catch(failed);
      else if (!notifier.takeAnswer(bytes, from, sender.port)) monitor.refused('malformed');
    },
  };
  source.onChange(() => notifier.wake());
  notifier.wake();
  const ticks = setInterval(() => {
    tcp.closeOverdue();
    notifier.retry();
  }, TICK);
  const scans = setInterval(() => sockets.udp.followAddresses().catch(failed), ADDRESS_SCAN);

  async function close(): Promise<void> {
    clearInterval(ticks);
    clearInterval(scans);
    for (const part of [notifier, udp, tcp]) part.stop();
    await Promise.all([new Promise((resolve) => sockets.tcp.close(resolve)), sockets.udp.close()]);
  }

  let closing: Promise<void> | undefined;
  return { address: sockets.address, stop: () => (closing ??= close()), counts: () => structuredClone(monitor.counts) };
}
