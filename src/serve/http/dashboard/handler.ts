import type { Account } from '../../../access/accounts.js';
import type { EndpointName, Endpoints, InputOf, OutputOf } from '../../../contract/dashboard/endpoints.js';
import type { Views } from '../../../publish/views.js';
import type { Request } from '../request.js';
import type { Services } from '../route.js';
import type { Cookie } from './cookie.js';

export interface RequestContext<Caller = Account> extends Services {
  account: Caller;
  /** For the audience of the account, if any. */
  views: Views;
  request: Request;
  cookie: Cookie;
  /** Adds to the log of who changed what. */
  note(action: string, subject: string, actor?: string): Promise<void>;
}

/** A buffer is the output, already as JSON. */
type Handler<Name extends EndpointName> = (
  input: InputOf<Name>,
  context: RequestContext<Endpoints[Name]['who'] extends 'account' | 'operator' ? Account : Account | undefined>,
) => Promise<(OutputOf<Name> extends Record<string, never> ? unknown : OutputOf<Name>) | Buffer>;

export type Handlers = { [Name in EndpointName]: Handler<Name> };
