import type { Account } from '../../../access/accounts.js';
import type { Caller } from '../../../access/sign-ins.js';
import type { OperationInput, OperationOutput } from '../../../contract/admin/index.js';
import type { OperationName } from '../../../contract/admin/routes.js';
import type { EndpointName, Endpoints, InputOf, OutputOf } from '../../../contract/dashboard/endpoints.js';
import type { Principal } from '../../../core/principal.js';
import type { Views } from '../../../publish/views.js';
import type { Request } from '../request.js';
import type { Services } from '../services.js';
import type { Cookie } from './cookie.js';

export interface RequestContext<Signed = Caller> extends Omit<Services, 'live' | 'sandbox'> {
  caller: Signed;
  principal: Principal;
  /** The key that signs verification links and the links in blocked answers. */
  linkKey: string;
  perform<Name extends OperationName>(name: Name, input: OperationInput<Name>): Promise<OperationOutput<Name>>;

  views: Views;
  request: Request;
  cookie: Cookie;
  /** Adds a person's action to the audit log. The entry shows in the account `accountId`, or else in their own. */
  note(person: Account, action: string, subject: string, accountId?: string): Promise<void>;
}

/** A handler may return a buffer, which holds its output already encoded as JSON. */
type Handler<Name extends EndpointName> = (
  input: InputOf<Name>,
  context: RequestContext<Endpoints[Name]['who'] extends 'person' | 'operator' ? Caller : Caller | undefined>,
) => Promise<(OutputOf<Name> extends Record<string, never> ? unknown : OutputOf<Name>) | Buffer>;

export type Handlers = { [Name in EndpointName]: Handler<Name> };
