import { type Static, type TObject, type TProperties, Type } from '@sinclair/typebox';
import { THREAT_TYPES } from '../../core/threat.js';
import { choice } from '../common.js';
import { StatsQuery } from '../stats.js';
import type * as records from './records.js';

/** `public` is anyone, unless the service is private: then it is any account. */
export type Who = 'anyone' | 'public' | 'account' | 'operator';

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

/** What the dashboard asks of the server. These are not part of the public API, and change with the dashboard. */
export const ENDPOINTS = {
  'GET /app/site': gives<records.Site>()('anyone', {}),
  'POST /app/sign-up': gives()('anyone', { email, password }),
  'POST /app/sign-in': gives<{ operator: boolean }>()('anyone', { email, password }),
  'POST /app/sign-out': gives()('anyone', {}),
  'POST /app/forgot': gives()('anyone', { email }),
  'POST /app/invite/read': gives<{ email: string | null; operator: boolean }>()('anyone', { token }),
  'POST /app/invite/accept': gives<{ operator: boolean }>()('anyone', { token, email: Optional(email), password }),
  'POST /app/appeals/status': gives<records.AppealStatus>()('anyone', { token }),

  'GET /app/blocked': gives<records.BlockedName>()('anyone', { block: text(1000) }),
  'POST /app/blocked/ask': gives()('anyone', { block: text(1000), message: Optional(text(500, 0)) }),
  'GET /app/front': gives<records.Front>()('public', StatsQuery.properties),
  'GET /app/check': gives<records.Checked>()('public', { name: domain }),
  'POST /app/appeals': gives<{ token: string }>()('public', {
    domain,
    message: text(2000),
    contact: Optional(text(254, 0)),
  }),
  'POST /app/report': gives()('public', { domain, type: choice(THREAT_TYPES), message: Optional(text(500, 0)) }),

  'POST /app/account/verify': gives()('account', { token }),
  'POST /app/account/verify/send': gives()('account', {}),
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
  'POST /app/sensors/offer': gives<records.Issued>()('account', { name, profile: Optional(id) }),
  'POST /app/sensors/rotate': gives<records.Issued>()('account', { id }),
  'POST /app/sensors/revoke': gives()('account', { id }),
  'POST /app/billing/checkout': gives<{ url: string }>()('account', {}),
  'POST /app/billing/portal': gives<{ url: string }>()('account', {}),
  'POST /app/billing/refresh': gives()('account', {}),

  'GET /app/console/progress': gives<{ phase: string; done: number; total?: number }[]>()('operator', {}),
};

export type Endpoints = typeof ENDPOINTS;
export type EndpointName = keyof Endpoints;
export type InputOf<Name extends EndpointName> = Static<Endpoints[Name]['input']>;
export type OutputOf<Name extends EndpointName> = NonNullable<Endpoints[Name]['output']>;
