import type { AccountOutput, OperationInput, OperationOutput } from '../contract/admin/index.js';
import type { AccountOperationName, AdminOperationName } from '../contract/admin/routes.js';
import { requestFor } from '../contract/admin/routes.js';
import type { AlertsPage, AlertsQuery } from '../contract/alerts.js';
import type { ChangesPage } from '../contract/changes.js';
import type { KindName, ThreatOfKind, ThreatRecord, ThreatType } from '../contract/common.js';
import type { ExportedThreat, ExportFormat } from '../contract/export.js';
import type { ListFormat, ValueListFormat } from '../contract/lists.js';
import type { AddressReputation, BadItem, DomainLookup, RelatedThreats, UrlLookup } from '../contract/lookups.js';
import type { RecentPage, RecentQuery } from '../contract/recent.js';
import type { Batch, Receipt } from '../contract/reports.js';
import type { SearchPage, SearchQuery, ThreatWithContext } from '../contract/search.js';
import type { SensorCampaigns, SensorHealth, SensorNews, SensorNewsQuery, SensorOrders } from '../contract/sensor.js';
import type { Credits } from '../contract/sources.js';
import type { Period, Stats } from '../contract/stats.js';
import { followStream, type StreamEvent, type StreamOptions } from './events.js';
import { type Exported, openExport, parsedLines } from './export.js';
import { type ListAnswer, type ListInfo, readList } from './list.js';
import { type ClientOptions, type Request, Transport } from './transport.js';

export interface CallOptions {
  signal?: AbortSignal;
}

export interface ListOptions extends CallOptions {
  type?: ThreatType | readonly ThreatType[];
  min_confidence?: number;
  /** Asks for only this many entries, those with the highest confidence. */
  limit?: number;
}

export interface List extends ListInfo {
  text: string;
}

export interface UpdateOptions {
  /** Also asks for changes to a threat's confidence, first sighting, stated end and context. */
  updates?: boolean;
}

export interface KindOptions {
  /**
   * The kinds of threat to return. By default only domains are returned, and their records have no `kind` or `value`.
   */
  kind?: KindName | readonly KindName[];
}

/** The type of record that a call with these options returns. */
export type RecordFor<Options> = Options extends { kind: KindName | readonly KindName[] } ? ThreatOfKind : ThreatRecord;

type Queried<Query> = Partial<Omit<Query, 'kind'>> & KindOptions & CallOptions;

const LARGEST_PAGE = 100;
/** The time-out for operations, in milliseconds. The server answers an import or a withdrawal only when it is done. */
const LONGEST_OPERATION = 3_600_000;

function queryRequest({ signal, kind, ...query }: KindOptions & CallOptions = {}): Request {
  return { query: { ...query, kind: kind?.toString() }, signal };
}

function listRequest({ type, signal, ...filter }: ListOptions): Request {
  return { query: { ...filter, type: type?.toString() }, signal };
}

/** Reefbell's API, for Node and browsers. A call fails with an `ApiError` or a `ConnectionError`. */
export class Client {
  private readonly transport: Transport;

  constructor(options: ClientOptions) {
    this.transport = new Transport(options);
  }

  /** Runs one of the operator's operations, with an admin key. `import` and `protect` take a file. */
  admin<Name extends AdminOperationName>(
    name: Name,
    input: OperationInput<Name>,
    { file, signal }: CallOptions & { file?: Blob } = {},
  ): Promise<OperationOutput<Name>> {
    const { path, body = file, ...request } = requestFor(name, input);
    return this.transport.json(`/v1/admin${path}`, { ...request, body, signal }, LONGEST_OPERATION);
  }

  /** Runs an operation on an account, as the person whose manage key the client has. */
  account<Name extends AccountOperationName>(
    name: Name,
    input: OperationInput<Name>,
    { signal }: CallOptions = {},
  ): Promise<AccountOutput<Name>> {
    const { path, ...request } = requestFor(name, input);
    return this.transport.json(`/v1/account${path}`, { ...request, signal }, LONGEST_OPERATION);
  }

  /** One page of the active threats of the last 24 hours, newest first. */
  recent<Options extends Queried<RecentQuery>>(options?: Options): Promise<RecentPage<RecordFor<Options>>> {
    return this.transport.json('/v1/threats/recent', queryRequest(options));
  }

  /** Yields each active threat of the last 24 hours once. Every 100 threats cost one request. */
  async *allRecent<Options extends Queried<Pick<RecentQuery, 'type'>>>(
    options?: Options,
  ): AsyncGenerator<RecordFor<Options>> {
    // New threats push older ones onto the next page, so a threat can appear on two pages.
    const seen = new Set<string>();
    for (let offset = 0, total = 1; offset < total; offset += LARGEST_PAGE) {
      const { data, pagination } = await this.recent({
        ...(options as Options),
        limit: LARGEST_PAGE,
        offset,
      } as Options);
      total = pagination.total;
      for (const threat of data) if (seen.size < seen.add(threat.id).size) yield threat;
    }
  }

  stats(period?: Period, options: KindOptions & CallOptions = {}): Promise<Stats> {
    return this.transport.json('/v1/threats/stats', queryRequest({ ...options, ...{ period } }));
  }

  ip(address: string, options: CallOptions = {}): Promise<AddressReputation> {
    return this.transport.json(`/v1/threats/ip/${encodeURIComponent(address)}`, options);
  }

  domain(name: string, options: CallOptions = {}): Promise<DomainLookup> {
    return this.transport.json(`/v1/threats/domain/${encodeURIComponent(name)}`, options);
  }

  url(url: string, { signal }: CallOptions = {}): Promise<UrlLookup> {
    return this.transport.json('/v1/threats/url', { query: { url }, signal });
  }

  /** Looks up as many as 1,000 names, URLs and addresses in one request. The answers are in the items' order. */
  async lookup(
    items: readonly string[],
    options: CallOptions = {},
  ): Promise<(DomainLookup | UrlLookup | AddressReputation)[]> {
    return (await this.transport.json<{ data: [] }>('/v1/threats/lookup', { ...options, body: { items } })).data;
  }

  /** Like `lookup`, but a bad item gets an error in its place and doesn't fail the call. */
  async lookupPartial(
    items: readonly string[],
    options: CallOptions = {},
  ): Promise<(DomainLookup | UrlLookup | AddressReputation | BadItem)[]> {
    return (
      await this.transport.json<{ data: [] }>('/v1/threats/lookup', { ...options, body: { items, partial: true } })
    ).data;
  }

  /** Listed names that share an address, a campaign or a malware family with a domain. */
  related(domain: string, options?: CallOptions & { limit?: number }): Promise<RelatedThreats> {
    return this.transport.json(`/v1/threats/domain/${encodeURIComponent(domain)}/related`, queryRequest(options));
  }

  /** One page of the active threats that match, newest first. */
  search<Options extends Queried<SearchQuery>>(options?: Options): Promise<SearchPage<RecordFor<Options>>> {
    return this.transport.json('/v1/threats/search', queryRequest(options));
  }

  /** Yields every active threat that matches, fetching further pages as needed. */
  async *searchAll<Options extends Queried<SearchQuery>>(
    options?: Options,
  ): AsyncGenerator<ThreatWithContext<RecordFor<Options>>> {
    for (let after: string | null | undefined = options?.after; after !== null; ) {
      const page: SearchPage<RecordFor<Options>> = await this.search({ ...options, after } as Options);
      yield* page.data;
      after = page.next;
    }
  }

  /** Exports every active threat with its context, as of one moment. The result can be iterated only once. */
  async export<Options extends KindOptions & CallOptions>(
    options?: Options,
  ): Promise<Exported<ExportedThreat<RecordFor<Options>>>> {
    const texts = await this.exportText('jsonl', options);
    return { cursor: texts.cursor, [Symbol.asyncIterator]: () => parsedLines(texts) };
  }

  /** Like `export`, but yields the text of a file in the given format, in pieces. */
  exportText(format: ExportFormat, options: KindOptions & CallOptions = {}): Promise<Exported<string>> {
    return openExport(this.transport, queryRequest({ ...options, ...{ format } }));
  }

  /** Downloads the list of all active domains, and returns them as an array. */
  async blocklist(options: CallOptions = {}): Promise<ListInfo & { domains: string[] }> {
    const { text, ...info } = await this.list('domains', options);
    return { ...info, domains: text.split('\n').slice(0, -1) };
  }

  /** Downloads a whole list. The call fails if only part of the list arrives. */
  async list(format: ListFormat | ValueListFormat, options: ListOptions = {}): Promise<List> {
    return (await this.listIfChanged(format, undefined, options)) ?? this.transport.lost(new SyntaxError());
  }

  /** Like `list`, but returns undefined if the list still has the given ETag. */
  async listIfChanged(
    format: ListFormat | ValueListFormat,
    etag: string | undefined,
    options: ListOptions = {},
  ): Promise<List | undefined> {
    const texts: string[] = [];
    const { changed, ...info } = await this.listInPieces(format, etag, (text) => texts.push(text), options);
    return changed ? { ...info, text: texts.join('') } : undefined;
  }

  /**
   * Like `listIfChanged`, for a list that is too large to hold in memory. The pieces given to `onText` make up the
   * whole list only if the call succeeds.
   */
  listInPieces(
    format: ListFormat | ValueListFormat,
    etag: string | undefined,
    onText: (text: string) => void,
    options: ListOptions = {},
  ): Promise<ListAnswer> {
    const request = { ...listRequest(options), headers: etag ? { 'if-none-match': etag } : undefined };
    return readList(this.transport, `/v1/lists/${format}`, request, onText);
  }

  /** Fetches a list's cursor and ETag, without its text. */
  listInfo(format: ListFormat | ValueListFormat, options: ListOptions = {}): Promise<ListInfo> {
    const request = { ...listRequest(options), method: 'HEAD' };
    return readList(this.transport, `/v1/lists/${format}`, request, () => undefined);
  }

  /** Yields each newly listed threat. After a lost connection, the stream resumes where it stopped. */
  async *stream<Options extends StreamOptions & KindOptions>(
    options?: Options,
  ): AsyncGenerator<{ cursor: string; threat: RecordFor<Options> }> {
    for await (const event of followStream<RecordFor<Options>>(
      this.transport,
      { kind: options?.kind?.toString() },
      options ?? {},
    ))
      if ('threat' in event) yield event;
  }

  /** Like `stream`, but also yields removals and resets, which are needed to keep a copy of the list. */
  events<Options extends StreamOptions & UpdateOptions & KindOptions>(
    options?: Options,
  ): AsyncGenerator<StreamEvent<RecordFor<Options>>> {
    const wanted = { events: 'all', updates: options?.updates ? 'true' : undefined, kind: options?.kind?.toString() };
    return followStream(this.transport, wanted, options ?? {});
  }

  /** One page of what was added and removed. A stale cursor is an `ApiError` with status 410. */
  changes<Options extends CallOptions & UpdateOptions & KindOptions & { limit?: number; times?: boolean }>(
    after: string,
    options?: Options,
  ): Promise<ChangesPage<RecordFor<Options>>> {
    const flags = { updates: options?.updates ? 'true' : undefined, times: options?.times ? 'true' : undefined };
    return this.transport.json(
      '/v1/changes',
      queryRequest({ kind: options?.kind, signal: options?.signal, ...{ after, limit: options?.limit }, ...flags }),
    );
  }

  /** Every change since a cursor, up to now. */
  async *allChanges<Options extends CallOptions & UpdateOptions & KindOptions>(
    after: string,
    options?: Options,
  ): AsyncGenerator<ChangesPage<RecordFor<Options>>['data'][number]> {
    for (let page = { next: after, more: true }; page.more; ) {
      const { data, ...rest } = await this.changes(page.next, options);
      yield* data;
      page = rest;
    }
  }

  /** One page of the account's alerts, oldest first. Pass the page's `next` as `after` to get later alerts. */
  alerts({ signal, ...query }: Partial<AlertsQuery> & CallOptions = {}): Promise<AlertsPage> {
    return this.transport.json('/v1/alerts', { query, signal });
  }

  sources(options: CallOptions = {}): Promise<Credits> {
    return this.transport.json('/v1/sources', options);
  }

  /** Fails unless the service is able to serve. */
  async ready(options: CallOptions = {}): Promise<void> {
    await this.transport.json('/readyz', options);
  }

  /** Sends a sensor's batch. Sending the same batch again is safe. */
  report(batch: Batch, options: CallOptions = {}): Promise<Receipt> {
    return this.transport.json('/v1/reports', { ...options, body: batch });
  }

  sensorHealth(health: SensorHealth, options: CallOptions = {}): Promise<SensorOrders> {
    return this.transport.json('/v1/sensor/health', { ...options, body: health });
  }

  sensorOrders(options: CallOptions = {}): Promise<SensorOrders> {
    return this.transport.json('/v1/sensor/orders', options);
  }

  /** Waits up to 20 seconds for the list to change. A sensor with a filtering resolver makes this call. */
  sensorNews(query: SensorNewsQuery, { signal }: CallOptions = {}): Promise<SensorNews> {
    return this.transport.json('/v1/sensor/news', { query, signal });
  }

  sensorCampaigns({ signal }: CallOptions = {}): Promise<SensorCampaigns> {
    return this.transport.json('/v1/sensor/campaigns', { signal });
  }

  async sensorExemptions(part: string, { signal }: CallOptions = {}): Promise<Uint8Array> {
    const response = await this.transport.send(`/v1/sensor/exemptions/${part}`, { signal });
    return new Uint8Array(await response.arrayBuffer().catch((error: unknown) => this.transport.lost(error)));
  }

  /**
   * Downloads a sensor's list, and gives the names to `onNames` a few at a time. Returns the cursor to pass to
   * `changes`. With `times`, a name may be followed by a space and a Unix time in seconds, at which that name and the
   * names after it were listed.
   */
  async sensorList(
    onNames: (names: string[]) => void,
    { signal, ...query }: CallOptions & { times?: boolean; types?: boolean; kind?: 'address' } = {},
  ): Promise<string> {
    let rest = '';
    const info = await readList(this.transport, '/v1/sensor/list', { query, signal }, (text) => {
      const names = (rest + text).split('\n');
      rest = names.pop() ?? '';
      onNames(names);
    });
    return info.changed ? info.cursor : this.transport.lost(new SyntaxError());
  }
}
