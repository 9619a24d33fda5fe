import type { BlockCause } from '../core/block-link.js';
import { remember } from '../core/collections.js';
import { normalise } from '../core/normalise.js';
import type { ThreatType } from '../core/threat.js';
import { HOUR, SECOND } from '../core/time.js';
import type { Finding, Lookup, Query, Sink } from '../formats/logs/events.js';
import type { Collector } from './collector.js';
import type { Disclosed, Disclosure } from './disclosure.js';
import type { History } from './history/history.js';
import type { LocalOutcome } from './history/hits.js';
import type { PastLookups } from './history/lookups.js';
import { hitsAmong } from './look-back.js';
import type { ListedName, MatchedList } from './matched-list.js';
import { type Half, Pairing } from './pairing.js';
import type { LocalSite } from './site.js';
import type { SensorState } from './state.js';

const REMEMBERED = 20_000;
/** After this many blocks in a row with no query, the resolver has stopped logging queries. */
const BLOCKS_WITHOUT_QUERY = 100;
/** For a query this recent, the log line that says it was blocked may not have been read yet. */
const STILL_PAIRING: number = 10 * SECOND;

export interface MatcherParts {
  list: MatchedList;
  history: History;
  collector: Collector;
  disclosure: Disclosure;
  state: SensorState;
  site: LocalSite;
  /** Whether lookups come from the filtering resolver, which blocks by the very list that they are matched against. */
  isFiltered?: boolean;
}

/** Sorts each lookup into a hit or the history, and finds hits in the history once their names are listed. */
export class Matcher implements Sink {
  private readonly pairing: Pairing;
  /** When each lookup was last counted, so that one that spans several log lines counts only once. */
  private readonly counted = new Map<string, number>();
  private blocksSinceQuery: number = 0;

  constructor(private readonly parts: MatcherParts) {
    this.pairing = new Pairing(parts.site.monotonic, parts.history.note('unpaired'));
  }

  query({ name, client: given, time }: Query): void {
    const { list, history, state } = this.parts;
    state.logged = 'queries';
    this.blocksSinceQuery = 0;
    const client = history.clients.note(given);
    const listing = list.listingFor(name, secondOf(time));
    if (listing) this.pairing.query(halfOf(name, listing, client, time));
    else history.lookups.add(name, client, time, list.allowedSince(name) === undefined ? 'asked' : 'allowed');
  }

  /**
   * Records a query that the filtering resolver answered. The resolver reports its own blocks, so no pairing is needed.
   */
  filtered({ name, client: given, time, count }: Query & { count: number }, cause: BlockCause | undefined): void {
    const { list, history, collector } = this.parts;
    const client = history.clients.note(given);
    if (cause?.reason === 'address') {
      if (normalise(name).kind === 'domain') this.hit(name, client, 'address', time, cause.type, count);
    } else if (cause?.type) {
      if (this.block(cause.via, client, time, count))
        collector.lookup({ outcome: 'blocked', name, time }, cause.via, count);
      if (cause.reason === 'listed') return;
    }
    history.lookups.add(name, client, time, list.allowedSince(name) === undefined ? 'asked' : 'allowed', count);
    // The name was listed while this lookup was in transit. The search for the name may be over, so it is run again.
    if (list.listingFor(name, secondOf(time))) history.noteListed(list.checkedAt, name);
  }

  hostName(client: string, name: string): void {
    this.parts.history.clients.name(client, name);
  }

  lookup(lookup: Lookup): void {
    const { outcome, name, aliases, time } = lookup;
    const { list, history, collector } = this.parts;
    const mayMatch = outcome === 'blocked' || (outcome === 'resolved' && (aliases?.length || lookup.addresses?.length));
    if (!mayMatch) return;
    if (outcome === 'blocked') this.noteBlock();
    const listingFor = (own: string): ListedName | undefined => list.listingFor(own, secondOf(time));
    const own = listingFor(name);
    // Allowing a name also allows its CNAME targets, as in a response policy zone.
    const listing = own ?? (list.allowedSince(name) === undefined ? aliases?.map(listingFor).find(Boolean) : undefined);
    // The name may be listed without the sensor knowing yet. A later search then needs the block to tell the outcome.
    if (!listing && outcome === 'blocked')
      history.lookups.add(name, history.clients.note(lookup.client), time, 'blocked');
    if (!listing || this.count(lookup, listing, own !== undefined)) collector.lookup(lookup, listing?.domain);
  }

  finding(finding: Finding): void {
    this.parts.collector.finding(finding);
  }

  /** Handles a finding of the site's own detectors, which may become a report, a hit or both. */
  detected(finding: Finding): void {
    const { history, list, disclosure } = this.parts;
    const { host = '', type, time, isOrdered, confidence } = finding;
    const result = normalise(host);
    if (confidence > 0 && (!isOrdered || disclosure.mayNameOrdered(host))) this.finding(finding);
    const client = history.clients.note(finding.client);
    if (result.kind !== 'domain' || !this.isNew(`${result.subject} ${client} ${type}`, time, HOUR)) return;
    if (!list.hasEntry(result.subject))
      this.hit(result.subject, client, isOrdered ? 'ordered' : 'detected', time, type);
  }

  /** Records hits for the queries that have waited long enough without a matching block. */
  settle(ended: boolean): void {
    for (const query of this.pairing.takeUnblocked(ended)) this.unblocked(query);
  }

  /** Searches some of the history for names that have joined the list. All that was read must have been committed. */
  lookBack(hasTime: () => boolean): void {
    const { history, list, state, isFiltered } = this.parts;
    const { blindFrom } = history;
    history.lookBack({
      hasTime,
      mayMatch: (name) => list.mayHaveListed(name),
      listingOf({ name, kind, first, last }): ListedName | undefined {
        // The list is refreshed before each read, so a lookup marked as allowed up to `blindFrom` really was allowed.
        if (kind === 'allowed' && (isFiltered || last <= blindFrom + 1)) return undefined;
        const listing = list.listingFor(name, first);
        // The resolver would have blocked a lookup that came after the listing. So a lookup in the same second as the
        // listing must have come first.
        if (listing && isFiltered) listing.listedAt++;
        return listing && last >= listing.listedAt && last * SECOND <= state.blocksKeptFrom ? undefined : listing;
      },
      onFound: (found) => this.countPast(found, blindFrom),
      // Looking back deletes a recent query from the history and holds it in memory, in case the log line of its block
      // is still to come. Saving the held queries in the same transaction keeps a kill from losing that query.
      beforeCommit: () => this.saveUnpaired(),
    });
  }

  /** Call this within the history's commit. */
  takeHits(isCaughtUp: boolean): Disclosed {
    this.saveUnpaired();
    if (this.parts.state.awaitsApproval) return { hits: [], blocks: [], withheld: undefined };
    return this.parts.disclosure.takeUnsent(isCaughtUp);
  }

  private saveUnpaired(): void {
    this.parts.history.setNote('unpaired', this.pairing.unpaired);
  }

  private countPast(found: PastLookups[], blindFrom: number): void {
    const { history, site } = this.parts;
    for (const hit of hitsAmong(found, blindFrom)) {
      const { name = '', domain, client, outcome, last, count } = hit;
      const mayBeBlocked = outcome === 'reached' && Math.abs(site.clock() - last * SECOND) < STILL_PAIRING;
      if (mayBeBlocked) this.pairing.query({ name, domain, client, time: last * SECOND, isEarlier: false });
      if (count > Number(mayBeBlocked)) history.hits.add({ ...hit, count: count - Number(mayBeBlocked) });
    }
  }

  /** Records a lookup of a listed name. Returns whether its block or answer may also be sent to the server. */
  private count(lookup: Lookup, listing: ListedName, own: boolean): boolean {
    const { outcome, name, time } = lookup;
    const { history, disclosure } = this.parts;
    const half = halfOf(name, listing, history.clients.note(lookup.client), time);
    if (outcome === 'blocked') return this.block(listing.domain, own ? this.pairing.block(half) : half.client, time);
    // The name is innocent, but its CNAME target is listed. The log may have a line for each address, so count it once.
    if (!own && this.isNew(`${name} ${half.client}`, time, SECOND)) this.unblocked(half);
    return !half.isEarlier || disclosure.mayNameFromPast(listing.domain);
  }

  /**
   * Records a block. Returns whether it may be sent now. If not, it is counted when its hit is sent, after approval.
   */
  private block(domain: string, client: string, time: number, count: number = 1): boolean {
    const { awaitsApproval } = this.parts.state;
    this.hit(domain, client, awaitsApproval ? 'uncounted' : 'blocked', time, undefined, count);
    return !awaitsApproval;
  }

  private noteBlock(): void {
    const { state } = this.parts;
    if (++this.blocksSinceQuery >= BLOCKS_WITHOUT_QUERY || state.logged === 'nothing') state.logged = 'blocks';
  }

  private unblocked({ domain, client, time, isEarlier }: Half): void {
    this.hit(domain, client, isEarlier ? 'earlier' : 'reached', time);
  }

  private hit(
    domain: string,
    client: string,
    outcome: LocalOutcome,
    time: number,
    type?: ThreatType,
    count: number = 1,
  ): void {
    const second = secondOf(time);
    this.parts.history.hits.add({ domain, client, outcome, type, first: second, last: second, count });
  }

  private isNew(key: string, time: number, within: number): boolean {
    if (Math.abs(time - (this.counted.get(key) ?? Number.NEGATIVE_INFINITY)) < within) return false;
    remember(this.counted, key, time, REMEMBERED);
    return true;
  }
}

function halfOf(name: string, { domain, listedAt }: ListedName, client: string, time: number): Half {
  return { name, domain, client, time, isEarlier: time < listedAt * SECOND };
}

function secondOf(time: number): number {
  return Math.floor(time / SECOND);
}
