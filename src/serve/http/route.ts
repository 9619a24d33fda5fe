import type { ServerResponse } from 'node:http';
import type { Static, TObject, TSchema } from '@sinclair/typebox';
import type { Credential } from '../../access/credentials.js';
import type { Method } from '../../contract/admin/routes.js';
import type { Principal } from '../../core/principal.js';
import type { Views } from '../../publish/views.js';
import type { Access } from './access.js';
import type { Request } from './request.js';
import type { NodeFacts, Services } from './services.js';

export const NO_BODY: Buffer = Buffer.alloc(0);
export const JSON_TYPE = 'application/json; charset=utf-8';

export interface Call<Query> {
  query: Query;
  /** The value of each `:name` in the route's path. */
  params: Record<string, string | undefined>;
  request: Request;
  response: ServerResponse;
  principal: Principal;
  /** The real data or the sandbox, as this caller may see it. */
  views: Views;
  credential: Credential | undefined;
  /** Whether the credential still works and has the same audience. A long response, such as a stream, checks this. */
  isStillEntitled(): Promise<boolean>;
  node: NodeFacts;
}

export interface Answer {
  status?: number;
  type: string;
  /** Header names and values alternate, as in `['ETag', tag, 'Vary', 'Origin']`. */
  headers?: string[];
  /** The Cache-Control value of a dashboard answer. Setting it also leaves out the CORS header for other origins. */
  ownCaching?: string;
  /** The body, or a function that takes over the response once its headers are set. */
  body: Buffer | string | ((response: ServerResponse) => void);
}

export type Reply = Answer | string | Buffer;

export interface Route<Query extends TObject = TObject> {
  method: Method;
  path: string;
  access: Access;
  /**
   * Marks a POST that changes nothing. Any other request but a GET is answered only once this node serves its write.
   */
  isReadOnly?: true;
  summary: string;
  description?: string;
  /** A description for each `:name` in the path. */
  params?: Record<string, string>;
  query: Query;
  /**
   * The schema or media type of the request's body. Only the docs use it: the handler reads and checks the body itself.
   */
  body?: TSchema | string;
  /** The schema of a JSON answer, or else the media type. */
  response: TSchema | string;
  /** A returned string or buffer is sent as JSON. */
  handle(call: Call<Static<Query>>): Reply | Promise<Reply>;
}

/** One of the few routes that write, sign people in or report on the node, and so need more than a caller's view. */
export interface ServiceRoute<Query extends TObject = TObject> extends Omit<Route<Query>, 'handle'> {
  handle(call: Call<Static<Query>>, services: Services): Reply | Promise<Reply>;
}
