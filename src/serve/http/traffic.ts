import { randomBytes } from 'node:crypto';
import type { Logger } from 'pino';
import { addTo } from '../../core/collections.js';
import type { Request } from './request.js';

const GIVEN_ID = /^[\w.-]{1,64}$/;
const PROCESS_ID: string = randomBytes(4).toString('hex');
let requests = 0;

/** A request id from a proxy is kept, so that entries in the proxy's log can be matched with ours. */
function requestIdOf(given: unknown): string {
  return typeof given === 'string' && GIVEN_ID.test(given) ? given : `${PROCESS_ID}-${++requests}`;
}

/** Gives each request an id and counts the answers. At the debug level, it also logs each answer. */
export class Traffic {
  readonly counts = new Map<string, Map<number, number>>();
  /** Requests are timed only if this is set or debug logging is on, because timing every request has a cost. */
  onTimed: ((route: string, seconds: number) => void) | undefined;
  private readonly logsAll: boolean;

  constructor(private readonly log: Logger) {
    this.logsAll = log.isLevelEnabled('debug');
  }

  began(request: Request): void {
    request.id = requestIdOf(request.headers['x-request-id']);
    if (this.logsAll || this.onTimed) request.beganAt = performance.now();
  }

  answered(request: Request, status: number): void {
    const route = request.routePath;
    const byStatus = this.counts.get(route);
    if (byStatus) addTo(byStatus, status);
    else this.counts.set(route, new Map([[status, 1]]));
    if (!request.beganAt) return;
    const ms = performance.now() - request.beganAt;
    this.onTimed?.(route, ms / 1000);
    if (this.logsAll)
      this.log.debug(
        { request: request.id, method: request.method, route, status, ms: Number(ms.toFixed(1)) },
        'answered',
      );
  }
}
