import type { ServerResponse } from 'node:http';
import type { Static, TObject, TSchema } from '@sinclair/typebox';
import type { Logger } from 'pino';
import type { Billing } from '../../access/billing.js';
import type { Credential, Credentials } from '../../access/credentials.js';
import type { SendMail } from '../../access/mail.js';
import type { Quotas } from '../../access/quotas.js';
import type { Clock } from '../../core/time.js';
import type { Soon } from '../../core/event-loop.js';
import type { Ledger } from '../../ingest/transaction.js';
import type { Views } from '../../publish/views.js';
import type { Proxies } from './proxies.js';
import type { Request } from './request.js';
import type { Traffic } from './traffic.js';

export const NO_BODY: Buffer = Buffer.alloc(0);
export const JSON_TYPE = 'application/json; charset=utf-8';

/** What the HTTP layer is given by the wiring. */
export interface Services {
  live: Views;
  /** Built when the first test key comes. */
  sandbox(): Promise<Views>;
  ledger: Ledger;
  credentials: Credentials;
  quotas: Quotas;
  proxies: Proxies;
  traffic: Traffic;
  leadership: { readonly isHeld: boolean; hold(): Promise<boolean> };
  clock: Clock;
  log: Logger;
  isPrivate: boolean;
  isDemo: boolean;
  version: string;
  publicUrl: string | undefined;
  /** For links. Never from a request's Host header, which its sender chooses. */
  ownUrl(): string;
  catalogueMirror: string | undefined;
  sendMail: SendMail | undefined;
  billing: Billing | undefined;
}

/**
 * Who may call: `open` is not counted at all, `anyone` needs no key unless the service is private, `list` is the same
 * with the lists' own quota, `paid` needs Pro or Enterprise, and `stream` is paid and holds one of the plan's streams.
 * `follower` is paid or an approved sensor, and `sensor` is any sensor and nothing else.
 */
export type Access = 'open' | 'anyone' | 'list' | 'paid' | 'stream' | 'follower' | 'sensor';

export interface Call<Query> {
  query: Query;
  /** What stands for the `:name` in the route's path. */
  parameter: string;
  request: Request;
  response: ServerResponse;
  /** The real data or the sandbox, as the key decides. */
  views: Views;
  credential: Credential | undefined;
  secret: string | undefined;
  services: Services;
}

export interface Answer {
  status?: number;
  type: string;
  /** Names and values in turn. */
  headers?: string[];
  /** Marks one of the dashboard's answers, which other origins may not read, and gives its Cache-Control. */
  ownCaching?: string;
  /** Or a function that takes over the response once its headers are set. */
  body: Buffer | string | ((response: ServerResponse) => void);
}

export interface Route<Query extends TObject = TObject> {
  method: 'GET' | 'POST' | 'PUT';
  path: string;
  access: Access;
  summary: string;
  description?: string;
  /** A description for each `:name` in the path. */
  params?: Record<string, string>;
  query: Query;
  /** Of a POST, for the docs. The handler reads and checks it. */
  body?: TSchema;
  /** The schema of a JSON answer, or else the media type. */
  response: TSchema | string;
  /** A string is JSON. */
  handle(call: Call<Static<Query>>): Soon<Answer | string>;
}
