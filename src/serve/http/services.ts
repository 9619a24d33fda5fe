import type { Logger } from 'pino';
import type { Billing } from '../../access/billing.js';
import type { Credentials } from '../../access/credentials.js';
import type { SendMail } from '../../access/mail.js';
import type { Quotas } from '../../access/quotas.js';
import type { Remote } from '../../core/thread-link.js';
import type { Clock } from '../../core/time.js';
import type { ResolverFunctions } from '../../dns/resolver/resolver-thread.js';
import type { Ingest } from '../../ingest/ingest.js';
import type { Background } from '../../operations/background.js';
import type { Publisher } from '../../publish/publisher.js';
import type { Secondary } from '../../publish/zones/zone.js';
import type { Proxies } from './proxies.js';
import type { Traffic } from './traffic.js';

/** What any route may know about the node that it runs on. None of these fields gives access to stored data. */
export interface NodeFacts {
  clock: Clock;
  log: Logger;
  proxies: Proxies;
  isPrivate: boolean;
  isDemo: boolean;
  version: string;
  publicUrl: string | undefined;
  /** The base URL for links. It never comes from a request's Host header, because the sender controls that header. */
  ownUrl(): string;
  contact: string | undefined;
}

/** The whole service, with both audiences' data. Only the request gate (gate.ts) and a `ServiceRoute` are given it. */
export interface Services extends NodeFacts {
  live: Publisher;
  /** The sandbox is built when a test key is first used. */
  sandbox(): Promise<Publisher>;
  ingest: Ingest;
  background: Background;
  credentials: Credentials;
  quotas: Quotas;
  traffic: Traffic;
  leadership: { readonly isHeld: boolean; hold(): Promise<boolean> };
  catalogueMirror: string | undefined;
  feedTimeout: number;
  /** Undefined unless this node serves zones. */
  dns?: {
    counts(): { transfers: Record<string, number>; refusals: Record<string, number> };
    secondaries(): Secondary[];
  };
  /** Undefined unless this node has a filtering resolver. */
  resolver?: Remote<Pick<ResolverFunctions, 'answerDoh' | 'networkAt' | 'counts'>>;
  sendMail: SendMail | undefined;
  billing: Billing | undefined;
}
