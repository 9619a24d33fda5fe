import type { Account } from '../../../access/accounts.js';
import type { EndpointName, Endpoints, InputOf, OutputOf } from '../../../contract/dashboard/endpoints.js';
import type { Request } from '../request.js';
import type { Services } from '../route.js';
import type { Cookie } from './cookie.js';

export interface Visit<Caller = Account> extends Services {
  account: Caller;
  request: Request;
  cookie: Cookie;
  /** Adds to the log of who changed what. */
  note(action: string, subject: string, actor?: string): Promise<void>;
}

/** A string is the output, already as JSON. */
type Handler<Name extends EndpointName> = (
  input: InputOf<Name>,
  visit: Visit<Endpoints[Name]['who'] extends 'account' | 'operator' ? Account : Account | undefined>,
) => Promise<(OutputOf<Name> extends Record<string, never> ? unknown : OutputOf<Name>) | string>;

export type Handlers = { [Name in EndpointName]: Handler<Name> };
