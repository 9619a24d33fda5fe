import { type Static, type TObject, type TProperties, Type } from '@sinclair/typebox';
import { PLANS, UNLIMITED } from '../../core/plans.js';
import { choice, type ThreatRecord, ThreatTypeName } from '../common.js';
import type { DomainLookup } from '../lookups.js';
import { StatsQuery } from '../stats.js';
import type * as records from './records.js';

/** `visitor` is anyone, unless the service is private: then it is any account. */
export type Who = 'anyone' | 'visitor' | 'account' | 'operator';

interface Endpoint<Caller extends Who, Input extends TProperties, Output> {
  who: Caller;
  /** The JSON body of a POST, or the query of a GET or a PUT. */
  input: TObject<Input>;
  /** A type only. */
  output?: Output;
}

function gives<Output = Record<string, never>>() {
  return <Caller extends Who, Input extends TProperties>(
    who: Caller,
    input: Input,
  ): Endpoint<Caller, Input, Output> => ({
    who,
    input: Type.Object(input),
  });
}

const { Optional } = Type;
const text = (maxLength: number, minLength: number = 1) => Type.String({ minLength, maxLength });
const count = (maximum: number = Number.MAX_SAFE_INTEGER) => Type.Integer({ minimum: 0, maximum });
const email = text(254);
const password = text(200);
const id = text(100);
const token = text(100);
const name = text(200);
const domain = text(8192);
const limit = Optional(count(UNLIMITED));

export const ThreatSearch = Type.Object({
  q: Optional(text(8192)),
  type: Optional(ThreatTypeName),
  status: choice(['active', 'expired', 'retracted', 'any'], { default: 'active' }),
  period: Optional(choice<Static<typeof StatsQuery>['period']>(StatsQuery.properties.period.enum)),
  blocked: Optional(choice(['yes'])),
  before: Optional(count()),
});
export type ThreatSearch = Static<typeof ThreatSearch>;

/** What the dashboard asks of the server. These are not part of the public API, and change with the dashboard. */
export const ENDPOINTS = {
  'GET /app/site': gives<records.Site>()('anyone', {}),
  'POST /app/sign-up': gives()('anyone', { email, password }),
  'POST /app/sign-in': gives<{ operator: boolean }>()('anyone', { email, password }),
  'POST /app/sign-out': gives()('anyone', {}),
  'POST /app/forgot': gives()('anyone', { email }),
  'POST /app/invite/read': gives<{ email: string | null; operator: boolean }>()('anyone', { token }),
  'POST /app/invite/accept': gives<{ operator: boolean }>()('anyone', { token, email: Optional(email), password }),
  'POST /app/appeals/status': gives<records.AppealRecord>()('anyone', { token }),

  'GET /app/front': gives<records.Front>()('visitor', StatsQuery.properties),
  'GET /app/check': gives<DomainLookup>()('visitor', { name: domain }),
  'POST /app/appeals': gives<{ token: string }>()('visitor', {
    domain,
    message: text(2000),
    contact: Optional(text(254, 0)),
  }),

  'POST /app/account/password': gives()('account', { current: password, password }),
  'POST /app/account/delete': gives()('account', { password }),
  'GET /app/keys': gives<{ keys: records.KeyRecord[]; usage: records.DayUsage[] }>()('account', {}),
  'POST /app/keys/create': gives<records.Issued>()('account', {
    kind: choice(['live', 'test', 'list']),
    name: text(200, 0),
  }),
  'POST /app/keys/rename': gives()('account', { id, name: text(200, 0) }),
  'POST /app/keys/rotate': gives<records.Issued>()('account', { id, grace_hours: count(24 * 30) }),
  'POST /app/keys/revoke': gives()('account', { id }),
  'GET /app/sensors': gives<records.SensorRecord[]>()('account', {}),
  'POST /app/sensors/offer': gives<records.Issued>()('account', { name }),
  'POST /app/sensors/rotate': gives<records.Issued>()('account', { id }),
  'POST /app/sensors/revoke': gives()('account', { id }),
  'POST /app/billing/checkout': gives<{ url: string }>()('account', {}),
  'POST /app/billing/portal': gives<{ url: string }>()('account', {}),
  'POST /app/billing/refresh': gives()('account', {}),

  'GET /app/console/overview': gives<records.Overview>()('operator', {}),
  'GET /app/console/threats': gives<{ data: ThreatRecord[]; next: number | null }>()(
    'operator',
    ThreatSearch.properties,
  ),
  'GET /app/console/explain': gives<records.Explanation>()('operator', { domain }),
  'PUT /app/console/import': gives<records.ImportRecord>()('operator', {
    source: name,
    type: Optional(ThreatTypeName),
  }),
  'GET /app/console/allowed': gives<records.AllowRecord[]>()('operator', {}),
  'POST /app/console/allow': gives<{ domain: string; retracted: number; parents: string[] }>()('operator', { domain }),
  'POST /app/console/allow/remove': gives<{ listed: number }>()('operator', { domain }),
  'GET /app/console/review': gives<records.Review>()('operator', { q: Optional(domain) }),
  'POST /app/console/review/list': gives()('operator', { domain }),
  'POST /app/console/review/dismiss': gives()('operator', { domains: Type.Array(text(253), { maxItems: 1000 }) }),
  'POST /app/console/review/decide': gives()('operator', {
    id,
    status: choice(['approved', 'rejected']),
    answer: text(2000, 0),
  }),
  'GET /app/console/feeds': gives<{ feeds: records.FeedRecord[]; catalogue: records.CatalogueRecord[] }>()(
    'operator',
    {},
  ),
  'POST /app/console/feeds/enable': gives()('operator', { name, accept_terms: Optional(Type.Boolean()) }),
  'POST /app/console/feeds/add': gives()('operator', { name, url: text(8192), type: Optional(ThreatTypeName) }),
  'POST /app/console/feeds/pull': gives()('operator', { name }),
  'POST /app/console/feeds/remove': gives<{ retracted: number }>()('operator', { name }),
  'GET /app/console/sensors': gives<records.SensorRecord[]>()('operator', {}),
  'POST /app/console/sensors/add': gives<records.Issued>()('operator', { name }),
  'POST /app/console/sensors/approve': gives()('operator', { id }),
  'POST /app/console/sensors/revoke': gives()('operator', { id }),
  'GET /app/console/watch': gives<string[]>()('operator', {}),
  'POST /app/console/watch/add': gives()('operator', { domain }),
  'POST /app/console/watch/remove': gives()('operator', { domain }),
  'GET /app/console/accounts': gives<records.AccountRecord[]>()('operator', { q: Optional(email) }),
  'POST /app/console/accounts/set': gives()('operator', {
    email,
    plan: Optional(choice(PLANS)),
    suspended: Optional(Type.Boolean()),
    per_minute: limit,
    per_day: limit,
  }),
  'POST /app/console/accounts/invite': gives<{ token: string }>()('operator', { email }),
  'GET /app/console/audit': gives<records.AuditRecord[]>()('operator', { before: Optional(count()) }),
};

export type Endpoints = typeof ENDPOINTS;
export type EndpointName = keyof Endpoints;
export type InputOf<Name extends EndpointName> = Static<Endpoints[Name]['input']>;
export type OutputOf<Name extends EndpointName> = NonNullable<Endpoints[Name]['output']>;
