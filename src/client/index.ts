export type { OperationInput, OperationName, OperationOutput } from '../contract/admin/index.js';
export type { AlertRecord, AlertsPage } from '../contract/alerts.js';
export type { ChangesPage } from '../contract/changes.js';
export type { KindName, ThreatContext, ThreatOfKind, ThreatRecord, ThreatType } from '../contract/common.js';
export type { ExportedThreat, ExportFormat } from '../contract/export.js';
export type { ListFormat, ValueListFormat } from '../contract/lists.js';
export type { AddressReputation, BadItem, DomainLookup, UrlLookup } from '../contract/lookups.js';
export type { RecentPage } from '../contract/recent.js';
export type { Batch, Receipt } from '../contract/reports.js';
export type { SearchPage, ThreatWithContext } from '../contract/search.js';
export type { Credits } from '../contract/sources.js';
export type { Period, Stats } from '../contract/stats.js';
export {
  type CallOptions,
  Client,
  type KindOptions,
  type List,
  type ListOptions,
  type RecordFor,
  type UpdateOptions,
} from './client.js';
export { ApiError, ConnectionError } from './errors.js';
export type { StreamEvent, StreamOptions } from './events.js';
export type { Exported } from './export.js';
export type { ListAnswer, ListInfo } from './list.js';
export type { ClientOptions } from './transport.js';
