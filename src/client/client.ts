import type { ChangesPage } from '../contract/changes.js';
import type { ThreatRecord, ThreatType } from '../contract/common.js';
import type { ListFormat } from '../contract/lists.js';
import type { AddressReputation, DomainLookup } from '../contract/lookups.js';
import type { RecentPage, RecentQuery } from '../contract/recent.js';
import type { Batch, Receipt } from '../contract/reports.js';
import type { SensorHealth, SensorOrders } from '../contract/sensor.js';
import type { Credits } from '../contract/sources.js';
import type { Period, Stats } from '../contract/stats.js';
import { followStream, type StreamEvent, type StreamOptions } from './events.js';
import { type ListInfo, readList } from './list.js';
import { type ClientOptions, Transport } from './transport.js';

export interface CallOptions {
  signal?: AbortSignal;
}

export interface ListOptions extends CallOptions {
  type?: ThreatType | readonly ThreatType[];
  min_confidence?: number;
  /** Only the best this many. */
  limit?: number;
}

export interface List extends ListInfo {
  text: string;
}

const LARGEST_PAGE = 100;

/** Reefbell's API, for Node and browsers. A call fails with an `ApiError` or a `ConnectionError`. */
export class Client {
  private readonly transport: Transport;

  constructor(options: ClientOptions) {
    this.transport = new Transport(options);
  }

  /** One page of the active threats of the last 24 hours, newest first. */
  recent({ signal, ...query }: Partial<RecentQuery> & CallOptions = {}): Promise<RecentPage> {
    return this.transport.json('/v1/threats/recent', { query, signal });
  }

  /** All of them, each once, at one request a hundred. */
  async *allRecent(options: Pick<RecentQuery, 'type'> & CallOptions = {}): AsyncGenerator<ThreatRecord> {
    // New threats push older ones onto the next page.
    const seen = new Set<string>();
    for (let offset = 0, total = 1; offset < total; offset += LARGEST_PAGE) {
      const { data, pagination } = await this.recent({ ...options, limit: LARGEST_PAGE, offset });
      total = pagination.total;
      for (const threat of data) if (seen.size < seen.add(threat.id).size) yield threat;
    }
  }

  stats(period?: Period, { signal }: CallOptions = {}): Promise<Stats> {
    return this.transport.json('/v1/threats/stats', { query: { period }, signal });
  }

  ip(address: string, options: CallOptions = {}): Promise<AddressReputation> {
    return this.transport.json(`/v1/threats/ip/${encodeURIComponent(address)}`, options);
  }

  domain(name: string, options: CallOptions = {}): Promise<DomainLookup> {
    return this.transport.json(`/v1/threats/domain/${encodeURIComponent(name)}`, options);
  }

  /** Up to 1,000 names and addresses in one request. The answers are in the same order. */
  async lookup(items: readonly string[], options: CallOptions = {}): Promise<(DomainLookup | AddressReputation)[]> {
    return (await this.transport.json<{ data: [] }>('/v1/threats/lookup', { ...options, body: { items } })).data;
  }

  /** Every active domain. */
  async blocklist(options: CallOptions = {}): Promise<ListInfo & { domains: string[] }> {
    const { text, ...info } = await this.list('domains', options);
    return { ...info, domains: text.split('\n').slice(0, -1) };
  }

  /** A whole list, or an error: never part of one. */
  async list(format: ListFormat, options: ListOptions = {}): Promise<List> {
    return (await this.listIfChanged(format, undefined, options)) ?? this.transport.lost(new SyntaxError());
  }

  /** Nothing if the list still has that ETag. */
  async listIfChanged(
    format: ListFormat,
    etag: string | undefined,
    { type, signal, ...filter }: ListOptions = {},
  ): Promise<List | undefined> {
    const request = {
      query: { ...filter, type: type?.toString() },
      headers: etag ? { 'if-none-match': etag } : undefined,
      signal,
    };
    const texts: string[] = [];
    const info = await readList(this.transport, `/v1/lists/${format}`, request, (text) => texts.push(text));
    return info && { ...info, text: texts.join('') };
  }

  /** Each newly listed threat, for as long as it is iterated. It resumes by itself. */
  async *stream(options: StreamOptions = {}): AsyncGenerator<{ cursor: string; threat: ThreatRecord }> {
    for await (const event of followStream(this.transport, undefined, options)) if ('threat' in event) yield event;
  }

  /** The same with removals and resets, for keeping a copy of the list. */
  events(options: StreamOptions = {}): AsyncGenerator<StreamEvent> {
    return followStream(this.transport, 'all', options);
  }

  /** One page of what was added and removed. A stale cursor is an `ApiError` with status 410. */
  changes(after: string, { limit, signal }: CallOptions & { limit?: number } = {}): Promise<ChangesPage> {
    return this.transport.json('/v1/changes', { query: { after, limit }, signal });
  }

  /** Every change since a cursor, up to now. */
  async *allChanges(after: string, options: CallOptions = {}): AsyncGenerator<ChangesPage['data'][number]> {
    for (let page = { next: after, more: true }; page.more; ) {
      const { data, ...rest } = await this.changes(page.next, options);
      yield* data;
      page = rest;
    }
  }

  sources(options: CallOptions = {}): Promise<Credits> {
    return this.transport.json('/v1/sources', options);
  }

  /** Fails unless the service is able to serve. */
  async ready(options: CallOptions = {}): Promise<void> {
    await this.transport.json('/readyz', options);
  }

  /** For sensors. Sending a batch again is safe. */
  report(batch: Batch, options: CallOptions = {}): Promise<Receipt> {
    return this.transport.json('/v1/reports', { ...options, body: batch });
  }

  sensorHealth(health: SensorHealth, options: CallOptions = {}): Promise<SensorOrders> {
    return this.transport.json('/v1/sensor/health', { ...options, body: health });
  }

  sensorOrders(options: CallOptions = {}): Promise<SensorOrders> {
    return this.transport.json('/v1/sensor/orders', options);
  }

  /** For sensors: every listed name, a few at a time. Gives the cursor to follow `changes` from. */
  async sensorList(onNames: (names: string[]) => void, options: CallOptions = {}): Promise<string> {
    let rest = '';
    const info = await readList(this.transport, '/v1/sensor/list', options, (text) => {
      const names = (rest + text).split('\n');
      rest = names.pop() ?? '';
      onNames(names);
    });
    return info?.cursor ?? this.transport.lost(new SyntaxError());
  }
}
