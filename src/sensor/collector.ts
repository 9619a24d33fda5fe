import { randomUUID } from 'node:crypto';
import { LONG_AGO } from '../client/monotonic.js';
import type { Batch, WireAnswer, WireBlock, WireReport } from '../contract/reports.js';
import { canonicalAddress, isPublicAddress } from '../core/address.js';
import { batchesOf, distinct, remember } from '../core/collections.js';
import { normalise } from '../core/normalise.js';
import { floorTo, HOUR, isoTime, MINUTE } from '../core/time.js';
import { type Finding, HINT, type Lookup } from '../formats/logs/events.js';
import type { Disclosed } from './disclosure.js';
import type { LocalSite } from './site.js';

/** Keeps the largest possible batch under the server's 2 MB. */
export const BATCH_ITEMS = 1000;
const ADDRESSES_PER_ITEM = 20;
const LONGEST_REASON = 300;
const MOST_BLOCKS = 1_000_000;
const REMEMBERED = 20_000;

/** Gathers what leaves the site into batches: findings, and lookups of names that are listed or reported. */
export class Collector {
  private reports: WireReport[] = [];
  private blocks = new Map<string, Required<WireBlock>>();
  private answers: WireAnswer[] = [];
  /** When each report or answer was last sent. Repeating one within an hour would tell the server nothing new. */
  private readonly said = new Map<string, number>();
  /** Names that this sensor has reported, which may be listed soon but aren't in its copy of the list yet. */
  private readonly reported = new Map<string, true>();

  constructor(private readonly site: LocalSite) {}

  get size(): number {
    return this.reports.length + this.blocks.size + this.answers.length;
  }

  /** Sends the listed name instead of the queried name, because a query's first labels can identify a person. */
  lookup({ outcome, name, aliases, addresses, time }: Lookup, listed: string | undefined, count: number = 1): void {
    const domain = listed ?? (this.reported.has(name) ? name : aliases?.find((alias) => this.reported.has(alias)));
    if (!domain) return;

    if (outcome === 'blocked') {
      const key = `${domain} ${floorTo(time, MINUTE)}`;
      const earlier = this.blocks.get(key);
      if (earlier && earlier.count + count <= MOST_BLOCKS) earlier.count += count;
      else {
        // A count that has reached the limit is moved to a random key, so that a new count can start.
        if (earlier) this.blocks.set(randomUUID(), earlier);
        this.blocks.set(key, { domain, count, seen_at: this.timeOf(time) });
      }
      return;
    }
    const ips = this.outside(addresses ?? []).filter((address) => this.isNews(`${domain} ${address}`));
    if (ips.length > 0) this.answers.push({ domain, ips, seen_at: this.timeOf(time) });
  }

  finding({ host, addresses, type, confidence, reason, time }: Finding): void {
    const result = normalise(host ?? '');
    const domain = result.kind === 'domain' ? result.subject : undefined;
    const ips = this.outside(result.kind === 'address' && addresses.length === 0 ? [result.subject] : addresses);
    if ((!domain && ips.length === 0) || !this.isNews(`${domain} ${ips} ${type} ${confidence}`)) return;
    if (domain && confidence > HINT) remember(this.reported, domain, true, REMEMBERED);
    const claim = { type, confidence, seen_at: this.timeOf(time), reason: reason.slice(0, LONGEST_REASON) };
    this.reports.push({ ...(domain && { domain }), ...(ips.length > 0 && { ips }), ...claim });
  }

  /**
   * Empties the collector into batches. Reports go first, so that a name is listed before its blocks and answers
   * arrive.
   */
  takeBatches({ hits, blocks, withheld }: Disclosed): Batch[] {
    const items = [
      ...this.reports.map((report) => ({ report })),
      ...[...this.blocks.values(), ...blocks].map((block) => ({ block })),
      ...this.answers.map((answer) => ({ answer })),
      ...hits.map((hit) => ({ hit })),
      ...(withheld ? [{ withheld }] : []),
    ];
    this.reports = [];
    this.blocks = new Map();
    this.answers = [];
    return [...batchesOf(items, BATCH_ITEMS)].map((some) => ({
      batch_id: randomUUID(),
      reports: some.flatMap((item) => ('report' in item ? item.report : [])),
      blocks: some.flatMap((item) => ('block' in item ? item.block : [])),
      answers: some.flatMap((item) => ('answer' in item ? item.answer : [])),
      hits: some.flatMap((item) => ('hit' in item ? item.hit : [])),
      ...some.find((item) => 'withheld' in item),
    }));
  }

  private outside(texts: readonly string[]): string[] {
    const addresses = distinct(texts.flatMap((text) => canonicalAddress(text) ?? []));
    return addresses
      .filter((address) => isPublicAddress(address) && !this.site.isHome(address))
      .slice(0, ADDRESSES_PER_ITEM);
  }

  private isNews(key: string): boolean {
    const now = this.site.monotonic();
    if (now - (this.said.get(key) ?? LONG_AGO) < HOUR) return false;
    remember(this.said, key, now, REMEMBERED);
    return true;
  }

  private timeOf(time: number): string {
    return isoTime(Math.min(Math.max(time, 0), this.site.clock()));
  }
}
