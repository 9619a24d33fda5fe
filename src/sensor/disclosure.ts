import type { WireBlock, WireHit, WireWithheld } from '../contract/reports.js';
import { LONGEST_CLIENT_NAME } from '../contract/reports.js';
import type { Outcome } from '../core/alert.js';
import { batchesOf, distinct, groupBy } from '../core/collections.js';
import { Guard } from '../core/guard.js';
import { DAY, isoTime, SECOND } from '../core/time.js';
import type { History } from './history/history.js';
import type { LocalOutcome, UnsentHit } from './history/hits.js';
import type { LocalSite } from './site.js';
import type { SensorState } from './state.js';

/**
 * In any 24 hours, a sensor tells the server of at most this many domains that it found in its history or through the
 * server's watches and patterns.
 */
export const MOST_NAMED_A_DAY = 10;
/** Once the day's count reaches this number, unconfirmed matches of watches and patterns stay at the site. The rest of the limit is kept for real threats. */
const MOST_HINTS_A_DAY = 7;
/** A name counts as widely used at the site if at least this many clients, and more than this share, asked for it. */
const MANY_CLIENTS = 6;
const LARGE_SHARE = 0.25;
/** Keeps the largest possible batch under the server's 2 MB. If clients are shared, each one gets its own item. */
const CLIENTS_PER_ITEM = 20;
const MOST_BLOCKS_PER_ITEM = 1_000_000;

const SENT_AS: Record<LocalOutcome, Outcome> = {
  blocked: 'blocked',
  uncounted: 'blocked',
  reached: 'reached',
  passed: 'reached',
  earlier: 'earlier',
  detected: 'detected',
  address: 'blocked',
  ordered: 'detected',
};

export interface Sharing {
  shareClients?: boolean;
  shareHistory?: boolean;
  /** The server resolved these lookups itself, so there is nothing to hide from the server. */
  isOnServer?: boolean;
}

export interface Disclosed {
  hits: WireHit[];
  blocks: WireBlock[];
  withheld: WireWithheld | undefined;
}

/**
 * Decides which hits may leave the site. Lookups from before a name was on the site's list are held to stricter
 * rules, because otherwise the server could read the site's browsing by listing ordinary names.
 */
export class Disclosure {
  constructor(
    private readonly history: History,
    private readonly state: SensorState,
    private readonly site: LocalSite,
    private readonly sharing: Sharing,
  ) {}

  /**
   * Call this within the history's commit. Past lookups wait until the search is over, because the number of clients
   * that asked for a name decides whether the name may be sent.
   */
  takeUnsent(isCaughtUp: boolean): Disclosed {
    const { history } = this;
    const [hits, blocks, kept]: [WireHit[], WireBlock[], UnsentHit[]] = [[], [], []];
    for (const outcome of Object.keys(SENT_AS) as LocalOutcome[]) {
      const isPast = outcome === 'earlier' || outcome === 'passed';
      if (isPast && (!isCaughtUp || history.isSearching)) continue;
      for (const [domain, own] of groupBy(history.hits.takeUnsent(outcome), (hit) => hit.domain)) {
        if (!this.mayName(domain, outcome)) {
          // An `ordered` hit isn't even counted as withheld. The count would tell the server whether anyone here asked
          // for a name that fits a pattern of the server's choice.
          if (outcome !== 'ordered') kept.push(...own);
          continue;
        }
        const groups = batchesOf(own, this.sharing.shareClients ? 1 : CLIENTS_PER_ITEM);
        const items = [...groups].map((some) => this.itemOf(domain, outcome, some));
        hits.push(...items);
        if (outcome === 'uncounted') blocks.push(...items.flatMap(blocksOf));
      }
    }
    const withheld = {
      ...this.totalOf(kept),
      domain_count: distinct(kept.map(({ domain }) => domain)).length,
      client_count: distinct(kept.map(({ client }) => client).filter(Boolean)).length,
    };
    return { hits, blocks, withheld: kept.length > 0 ? withheld : undefined };
  }

  private mayName(domain: string, outcome: LocalOutcome): boolean {
    if (outcome === 'earlier' || outcome === 'passed') return this.mayNameFromPast(domain);
    if (outcome === 'ordered') return this.mayNameOrdered(domain, MOST_HINTS_A_DAY);
    // A server could also read a site's browsing by listing addresses, so a name that is not listed itself stays here.
    return outcome !== 'address' || Boolean(this.sharing.shareHistory);
  }

  /** Whether a name that the server's watches or patterns found may be sent. A yes counts against the daily limit. */
  mayNameOrdered(domain: string, most: number = MOST_NAMED_A_DAY): boolean {
    if (this.sharing.isOnServer || this.sharing.shareHistory || this.takeFromAllowance(domain, most)) return true;
    this.site.warn(
      `This sensor has named ${most} unlisted or past lookups in the last day, so further matches of watches and campaigns stay here; "reefbell hits" has them, and --share-history lifts the limit.`,
    );
    return false;
  }

  /** Whether a name that was found in the history may be sent. A yes counts against the daily limit. */
  mayNameFromPast(domain: string): boolean {
    const { history, site } = this;
    if (this.sharing.isOnServer) return true;
    const askers = history.hits.clientsOf(domain);
    if (isPopular(domain) || (askers >= MANY_CLIENTS && askers > LARGE_SHARE * history.clients.count)) {
      site.warn(
        `${domain} is listed now, but is widely used, so its earlier lookups stay here; "reefbell hits" has them.`,
      );
      return false;
    }
    if (this.sharing.shareHistory || this.takeFromAllowance(domain, MOST_NAMED_A_DAY)) return true;
    site.warn(
      `This sensor has named ${MOST_NAMED_A_DAY} domains from its history in the last day, so it only counts the rest; "reefbell hits" has them, and --share-history lifts the limit.`,
    );
    return false;
  }

  private takeFromAllowance(domain: string, most: number): boolean {
    const now = this.site.clock();
    const named = this.state.named.filter(({ at }) => Math.abs(now - at) < DAY);
    const others = named.filter((entry) => entry.domain !== domain);
    if (others.length === named.length && others.length >= most) return false;
    this.state.named = [...others, { domain, at: now }];
    return true;
  }

  private itemOf(domain: string, outcome: LocalOutcome, hits: readonly UnsentHit[]): WireHit {
    const known = hits.filter(({ client }) => client);
    const devices = this.sharing.shareClients
      ? known.map(({ client }) => this.history.clients.deviceOf(client))
      : undefined;
    return {
      domain,
      outcome: SENT_AS[outcome],
      ...(outcome === 'address' && { by_address: true }),
      ...(hits[0]?.type && { type: hits[0].type }),
      client_numbers: known.map(({ number }) => number),
      ...(devices && { clients: devices.map(({ address }) => address) }),
      ...(devices?.some(({ name }) => name) && {
        client_names: devices.map(({ name }) => name?.slice(0, LONGEST_CLIENT_NAME) ?? ''),
      }),
      ...this.totalOf(hits),
    };
  }

  private totalOf(hits: readonly UnsentHit[]): Pick<WireHit, 'count' | 'first_seen' | 'last_seen'> {
    const timeOf = (second: number): string => isoTime(Math.min(Math.max(second * SECOND, 0), this.site.clock()));
    return {
      count: hits.reduce((sum, { count }) => sum + count, 0),
      first_seen: timeOf(hits.reduce((earliest, { first }) => Math.min(earliest, first), Number.POSITIVE_INFINITY)),
      last_seen: timeOf(hits.reduce((latest, { last }) => Math.max(latest, last), 0)),
    };
  }
}

function blocksOf({ domain, count, last_seen: seen_at }: WireHit): WireBlock[] {
  return Array.from({ length: Math.ceil(count / MOST_BLOCKS_PER_ITEM) }, (_, index) => ({
    domain,
    count: Math.min(MOST_BLOCKS_PER_ITEM, count - index * MOST_BLOCKS_PER_ITEM),
    seen_at,
  }));
}

let guard: Guard | undefined;

/** Uses only the built-in list of popular sites. The server's protection lists aren't trusted to limit the server. */
function isPopular(domain: string): boolean {
  guard ??= new Guard([]);
  return guard.check(domain) !== undefined;
}
