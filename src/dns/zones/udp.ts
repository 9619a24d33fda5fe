import type { RemoteInfo, Socket } from 'node:dgram';
import { rangeAround } from '../../core/address.js';
import { RateLimit } from '../../core/rate-limit.js';
import { type Clock, SECOND } from '../../core/time.js';
import { MOST_QUERY_BYTES } from '../wire.js';
import { MOST_UDP_ANSWERS_PER_SECOND, MOST_UDP_ERRORS_PER_SECOND, MOST_UDP_WAITING } from './limits.js';
import type { Monitor } from './monitor.js';
import type { Peer } from './request.js';
import type { Responder } from './responder.js';

/** Answers UDP requests. A sender's address may be forged, so replies are small and rate-limited. */
export class UdpService {
  private readonly answers: RateLimit;
  /** Errors have their own limit, so that junk with a secondary's forged address can't use up its share of answers. */
  private readonly errors: RateLimit;
  private waiting: number = 0;
  private isStopped: boolean = false;

  constructor(
    private readonly responder: Responder,
    private readonly monitor: Monitor,
    clock: Clock,
  ) {
    this.answers = new RateLimit(SECOND, clock);
    this.errors = new RateLimit(SECOND, clock);
  }

  async answer(bytes: Buffer, address: string, sender: RemoteInfo, socket: Socket): Promise<void> {
    if (bytes.length > MOST_QUERY_BYTES || sender.port === 0) return this.monitor.refused('malformed');
    const peer: Peer = { address, transport: 'udp' };
    const request = this.responder.admit(bytes, peer);
    const [limit, most] =
      request.kind === 'refused'
        ? [this.errors, MOST_UDP_ERRORS_PER_SECOND]
        : [this.answers, MOST_UDP_ANSWERS_PER_SECOND];
    if (this.waiting >= MOST_UDP_WAITING || !limit.take(rangeAround(address, address.includes(':') ? 56 : 24), most)) {
      return this.monitor.refused('rate_limit');
    }
    this.waiting++;
    try {
      for await (const message of this.responder.answer(request, peer)) {
        // A reply that can't be sent is like one that is lost.
        if (!this.isStopped) socket.send(message, sender.port, sender.address, () => undefined);
      }
    } finally {
      this.waiting--;
    }
  }

  stop(): void {
    this.isStopped = true;
  }
}
