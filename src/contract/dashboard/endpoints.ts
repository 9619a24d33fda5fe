import { type Static, type TObject, type TProperties, Type } from '@sinclair/typebox';
import { THREAT_TYPES } from '../../core/threat.js';
import { choice } from '../common.js';
import { StatsQuery } from '../stats.js';
import type * as records from './records.js';

/**
 * Who may call an endpoint. `public` means anyone, except that a private service requires a role in an account.
 * `person` means someone who has signed in.
 */
export type Who = 'anyone' | 'public' | 'person' | 'operator';

interface Endpoint<Caller extends Who, Input extends TProperties, Output> {
  who: Caller;
  /** The JSON body of a POST, or the query of a GET or a PUT. */
  input: TObject<Input>;
  /** This field is never set. It exists only to carry the type of the answer. */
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

const email = text(254);
const password = text(200);
const code = Optional(text(50, 0));
const token = text(100);

const domain = text(8192);

/** What the dashboard asks of the server. These are not part of the public API, and change with the dashboard. */
export const ENDPOINTS = {
  'GET /app/site': gives<records.Site>()('anyone', {}),
  'POST /app/sign-up': gives()('anyone', { email, password }),
  'POST /app/sign-in': gives<records.Entered>()('anyone', { email, password, code }),
  'POST /app/sign-out': gives()('anyone', {}),
  'POST /app/forgot': gives()('anyone', { email }),
  'POST /app/invite/read': gives<records.Invitation>()('anyone', { token }),
  'POST /app/invite/accept': gives<records.Entered>()('anyone', { token, email: Optional(email), password, code }),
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

  'POST /app/account/verify': gives()('person', { token }),
  'POST /app/account/verify/send': gives()('person', {}),
  'GET /app/console/progress': gives<{ phase: string; done: number; total?: number }[]>()('operator', {}),
};

export type Endpoints = typeof ENDPOINTS;
export type EndpointName = keyof Endpoints;
export type InputOf<Name extends EndpointName> = Static<Endpoints[Name]['input']>;
export type OutputOf<Name extends EndpointName> = NonNullable<Endpoints[Name]['output']>;
