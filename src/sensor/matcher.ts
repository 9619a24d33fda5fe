import type { WireHit } from '../contract/reports.js';
import { OUTCOMES, type Outcome } from '../core/alert.js';
import { batchesOf, groupBy, remember } from '../core/collections.js';
import { Guard } from '../core/guard.js';
import { normalise } from '../core/normalise.js';
import type { ThreatType } from '../core/threat.js';
import { HOUR, isoTime, SECOND } from '../core/time.js';
import type { Finding, Lookup, Query, Sink } from '../formats/logs/events.js';
import type { Collector } from './collector.js';
import type { History } from './history/history.js';
import type { UnsentHit } from './history/hits.js';
import type { ListCopy } from './list-copy.js';
import { type Half, Pairing } from './pairing.js';
import type { LocalSite } from './site.js';

/** A name is one that much of the site uses when this many clients, and more than this share of them, asked for it. */
const MANY_CLIENTS = 6;
const LARGE_SHARE = 0.25;
/** Keeps the largest possible batch under the server's 2 MB. */
const CLIENTS_PER_ITEM = 20;
const REMEMBERED = 20_000;

/** Sorts each query into a hit or the history, and decides which hits may leave the site. */
export class Matcher implements Sink {
  private readonly pairing: Pairing;
  /** When each lookup that several lines tell of was last counted. */
  private readonly counted = new Map<string, number>();

  constructor(
    private readonly list: ListCopy,
    private readonly history: History,
    private readonly collector: Collector,
    private readonly site: LocalSite,
    private readonly sharesClients: boolean,
  ) {
    this.pairing = new Pairing(site.monotonic, history.note('unpaired'));
  }

  query({ name, client: given, time }: Query): void {
    const client = this.history.clients.note(given);
    const domain = this.list.names.nearest(name);
    if (domain) this.pairing.query(this.halfOf(name, domain, client, time));
    else this.history.lookups.add(name, client, time);
  }

  hostName(client: string, name: string): void {
    this.history.clients.name(client, name);
  }

  lookup(lookup: Lookup): void {
    const { outcome, name, aliases } = lookup;
    const { names } = this.list;
    const mayMatch = outcome === 'blocked' || (outcome === 'resolved' && (aliases?.length || lookup.addresses?.length));
    if (!mayMatch) return;
    const own = names.nearest(name);
    const domain = own ?? aliases?.map((alias) => names.nearest(alias)).find(Boolean);
    if (!domain || this.count(lookup, domain, own !== undefined)) this.collector.lookup(lookup, domain);
  }

  /** Tells whether the server may also have the lookup's block or answer. */
  private count(lookup: Lookup, domain: string, own: boolean): boolean {
    const { outcome, name, time } = lookup;
    const half = this.halfOf(name, domain, this.history.clients.note(lookup.client), time);
    if (outcome === 'blocked') this.hit(domain, own ? this.pairing.block(half) : half.client, 'blocked', time);
    // An innocent name that led to a listed one. Each of its addresses may have a line.
    else if (!own && this.isNew(`${name} ${half.client}`, time, SECOND)) this.unblocked(half);
    return outcome === 'blocked' || !half.isEarlier || !isPopular(domain);
  }

  finding(finding: Finding): void {
    this.collector.finding(finding);
  }

  /** A finding of the site's own detectors. */
  detected(finding: Finding): void {
    this.finding(finding);
    const { host = '', type, time } = finding;
    const result = normalise(host);
    const client = this.history.clients.note(finding.client);
    if (
      result.kind === 'domain' &&
      !this.list.hides(result.subject) &&
      this.isNew(`${result.subject} ${client} ${type}`, time, HOUR)
    )
      this.hit(result.subject, client, 'detected', time, type);
  }

  /** Counts the queries that no block has come for. */
  settle(ended: boolean): void {
    for (const query of this.pairing.takeUnblocked(ended)) this.unblocked(query);
  }

  /** Within the history's commit. Earlier lookups wait until they are all found, since their number decides. */
  takeHits(isCaughtUp: boolean): WireHit[] {
    const { history } = this;
    history.setNote('unpaired', this.pairing.unpaired);
    return OUTCOMES.filter((outcome) => outcome !== 'earlier' || (isCaughtUp && !history.isSearching)).flatMap(
      (outcome) =>
        [...groupBy(history.hits.takeUnsent(outcome), ({ domain }) => domain)].flatMap(([domain, hits]) =>
          outcome === 'earlier' && this.staysOnSite(domain)
            ? []
            : [...batchesOf(hits, CLIENTS_PER_ITEM)].map((some) => this.itemOf(domain, outcome, some)),
        ),
    );
  }

  /** Or the server could read the site's browsing by listing ordinary names. */
  private staysOnSite(domain: string): boolean {
    const { hits, clients } = this.history;
    const askers = hits.clientsOf(domain);
    const stays = isPopular(domain) || (askers >= MANY_CLIENTS && askers > LARGE_SHARE * clients.count);
    if (stays)
      this.site.warn(
        `${domain} is listed now, but is widely used, so its earlier lookups stay here; "reefbell hits" has them.`,
      );
    return stays;
  }

  private itemOf(domain: string, outcome: Outcome, hits: readonly UnsentHit[]): WireHit {
    const known = hits.filter(({ client }) => client);
    const timeOf = (second: number): string => isoTime(Math.min(Math.max(second * SECOND, 0), this.site.clock()));
    return {
      domain,
      outcome,
      ...(hits[0]?.type && { type: hits[0].type }),
      count: hits.reduce((sum, { count }) => sum + count, 0),
      client_numbers: known.map(({ number }) => number),
      ...(this.sharesClients && { clients: known.map(({ client }) => client) }),
      first_seen: timeOf(Math.min(...hits.map(({ first }) => first))),
      last_seen: timeOf(Math.max(...hits.map(({ last }) => last))),
    };
  }

  private halfOf(name: string, domain: string, client: string, time: number): Half {
    return { name, domain, client, time, isEarlier: time < this.list.names.listedAt(domain) * SECOND };
  }

  private unblocked({ domain, client, time, isEarlier }: Half): void {
    this.hit(domain, client, isEarlier ? 'earlier' : 'reached', time);
  }

  private hit(domain: string, client: string, outcome: Outcome, time: number, type?: ThreatType): void {
    const second = Math.floor(time / SECOND);
    this.history.hits.add({ domain, client, outcome, type, first: second, last: second, count: 1 });
  }

  private isNew(key: string, time: number, within: number): boolean {
    if (Math.abs(time - (this.counted.get(key) ?? Number.NEGATIVE_INFINITY)) < within) return false;
    remember(this.counted, key, time, REMEMBERED);
    return true;
  }
}

let guard: Guard | undefined;

/** By what Reefbell itself knows. The server's protection lists are the server's word. */
function isPopular(domain: string): boolean {
  guard ??= new Guard([]);
  return guard.check(domain) !== undefined;
}
