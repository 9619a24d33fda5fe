import { addTo } from '../../core/collections.js';
import { RateLimit } from '../../core/rate-limit.js';
import { SECOND } from '../../core/time.js';
import { CLIENTS_A_PROFILE, MOST_LARGE_ANSWERS, MOST_REFUSALS, MOST_WAITING, SMALL_ANSWER_BYTES } from './limits.js';
import type { AdmittedClient, ResolverClient } from './networks.js';

/** A UDP packet's sender can be forged. A connection's can't. */
export type DnsTransport = 'udp' | 'connection';

/** Limits what each client and each network may ask for. */
export class Rationing {
  /** UDP has its own limit, so that forged packets can't use up a client's allowance for connections. */
  private readonly queries: Record<DnsTransport, RateLimit>;
  private readonly refusals: RateLimit;
  private readonly largeAnswers: RateLimit;
  private readonly waiting = new Map<string, number>();

  constructor(
    private readonly clientRate: number,
    monotonic: () => number,
  ) {
    const perSecond = (): RateLimit => new RateLimit(SECOND, monotonic);
    this.queries = { udp: perSecond(), connection: perSecond() };
    this.refusals = perSecond();
    this.largeAnswers = perSecond();
  }

  /** Loopback has no limit, because a program on this machine may forward for a whole network. */
  mayAsk({ isLoopback, rateKey, network }: AdmittedClient, transport: DnsTransport): boolean {
    const queries = this.queries[transport];
    // The client's limit is checked first, so that its excess queries don't count against its network.
    return (
      isLoopback ||
      (queries.take(rateKey, this.clientRate) && queries.take(network.id, CLIENTS_A_PROFILE * this.clientRate))
    );
  }

  mayBeRefused({ rateKey }: ResolverClient): boolean {
    return this.refusals.take(rateKey, MOST_REFUSALS);
  }

  /** Whether a UDP reply may be sent. Large ones are limited, so that forged queries can't amplify an attack. */
  maySend({ isPublic, rateKey }: AdmittedClient, size: number): boolean {
    return !isPublic || size <= SMALL_ANSWER_BYTES || this.largeAnswers.take(rateKey, MOST_LARGE_ANSWERS);
  }

  /** Runs work that waits for an upstream. Returns undefined if too many queries are waiting already. */
  whileWaiting<Result>(
    { isLoopback, rateKey, network }: AdmittedClient,
    work: () => Promise<Result>,
  ): Promise<Result> | undefined {
    const shares: [key: string, most: number][] = [
      ['', MOST_WAITING.all],
      [network.id, MOST_WAITING.profile],
      [rateKey, isLoopback ? MOST_WAITING.profile : MOST_WAITING.client],
    ];
    if (shares.some(([key, most]) => (this.waiting.get(key) ?? 0) >= most)) return undefined;
    for (const [key] of shares) addTo(this.waiting, key);
    return work().finally(() => {
      for (const [key] of shares) {
        addTo(this.waiting, key, -1);
        if (this.waiting.get(key) === 0) this.waiting.delete(key);
      }
    });
  }
}
