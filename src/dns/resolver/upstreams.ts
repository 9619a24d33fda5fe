import { AddressRanges, isPublicAddress } from '../../core/address.js';
import { distinct } from '../../core/collections.js';
import type { UpstreamAddress } from '../upstream/address.js';
import type { ClientQuery } from './client-query.js';
import { MOST_UPSTREAM_QUERIES, UPSTREAM_PATIENCE } from './limits.js';
import type { ResolverSurroundings } from './upstream.js';
import { Upstream } from './upstream.js';
import type { UpstreamAnswer } from './upstream-answer.js';
import { isFinal } from './upstream-answer.js';

export interface UpstreamSettings {
  upstreams: readonly UpstreamAddress[];
  /** The upstreams for local names. If none is given, local names go to the plain DNS upstreams inside the network. */
  localUpstreams: readonly UpstreamAddress[];
  homeNets: readonly string[];
}

/** Chooses the upstream for each query, and fails over to the next. */
export class Upstreams {
  readonly all: Upstream[];
  private readonly general: Upstream[];
  private readonly local: Upstream[];

  constructor({ upstreams, localUpstreams, homeNets }: UpstreamSettings, surroundings: ResolverSurroundings) {
    const home = new AddressRanges(homeNets);
    const isInside = ({ protocol, host }: UpstreamAddress): boolean =>
      protocol === 'plain' && (!isPublicAddress(host) || home.has(host));
    this.general = upstreams.map((address) => new Upstream(address, surroundings));
    this.local =
      localUpstreams.length > 0
        ? localUpstreams.map((address) => new Upstream(address, surroundings))
        : this.general.filter((_, at) => isInside(upstreams[at] as UpstreamAddress));
    this.all = distinct([...this.general, ...this.local]);
  }

  get hasLocal(): boolean {
    return this.local.length > 0;
  }

  get areAllDown(): boolean {
    return this.general.every(({ failures }) => failures > 0);
  }

  /** Returns the first good answer, or else the last error that an upstream sent, or undefined if none replied. */
  ask(query: ClientQuery, isLocal: boolean): Promise<UpstreamAnswer | undefined> {
    const usable = (isLocal ? this.local : this.general).filter(
      ({ isLooping, openQueries }) => !isLooping && openQueries < MOST_UPSTREAM_QUERIES,
    );
    const untried = usable.sort((a, b) => Number(a.isResting) - Number(b.isResting));
    const unanswered = new Set<Upstream>();
    let lastError: UpstreamAnswer | undefined;
    let patience: NodeJS.Timeout | undefined;

    return new Promise((resolve) => {
      const finish = (answer: UpstreamAnswer | undefined): void => {
        clearTimeout(patience);
        untried.length = 0;
        resolve(answer);
      };
      const askNext = (): void => {
        const upstream = untried.shift();
        if (!upstream) return void (unanswered.size === 0 && finish(lastError));
        unanswered.add(upstream);
        clearTimeout(patience);
        patience = setTimeout(() => {
          upstream.testForLoop();
          askNext();
        }, UPSTREAM_PATIENCE);
        void upstream.ask(query).then((answer) => {
          const slower = [...unanswered].slice(0, [...unanswered].indexOf(upstream));
          unanswered.delete(upstream);
          // A DNSSEC failure is final too. The next upstream might not validate, and would return the forged answer.
          if (answer && isFinal(answer)) {
            for (const other of slower) other.rest();
            return finish(answer);
          }
          lastError = answer ?? lastError;
          askNext();
        });
      };
      askNext();
    });
  }

  close(): void {
    for (const upstream of this.all) upstream.close();
  }
}
