import { IncomingMessage } from 'node:http';
import type { Allowance } from '../../access/quotas.js';
import type { RawQuery } from '../../contract/query.js';

/** Node's own request, with room for what is learnt about it on its way. */
export class Request extends IncomingMessage {
  id: string = '';
  query: RawQuery | undefined;
  /** The route's pattern. Logs and metrics name this and never the URL, which can hold a list token. */
  routePath: string = 'none';
  /** 0 unless requests are being timed. */
  beganAt: number = 0;
  /** Where its caller stands, once it has been counted. */
  allowance: Allowance | undefined;
}
