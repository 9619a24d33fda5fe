import { IncomingMessage } from 'node:http';
import type { Allowance } from '../../access/quotas.js';
import type { RawQuery } from '../../contract/query.js';

/** Node's request, with extra fields that are filled in while the request is handled. */
export class Request extends IncomingMessage {
  id: string = '';
  query: RawQuery | undefined;
  /** The route's pattern. Logs and metrics name this and never the URL, which can hold a list token. */
  routePath: string = 'none';
  /** When the request began. This stays 0 unless requests are being timed. */
  beganAt: number = 0;
  /** The state of the caller's quota, once the request has been counted. */
  allowance: Allowance | undefined;
}
