import { randomBytes } from 'node:crypto';
import type { FastifyRequest } from 'fastify';
import type { Logger } from 'pino';
import { addTo } from '../core/collections.js';

const GIVEN_ID = /^[\w.-]{1,64}$/;
const PROCESS_ID: string = randomBytes(4).toString('hex');
let requests = 0;

/** A proxy's own id is kept, so that its log and ours can be joined. */
export function requestIdOf(given: unknown): string {
  return typeof given === 'string' && GIVEN_ID.test(given) ? given : `${PROCESS_ID}-${++requests}`;
}

/** The route's pattern and never the URL, which can hold a list token. */
export function routeOf(request: FastifyRequest): string {
  return request.routePath || 'none';
}

/** Counts answers, and at the debug level logs each. */
export class Traffic {
  readonly counts = new Map<string, Map<number, number>>();
  /** Set by whoever wants durations, since timing every request has a cost. */
  onTimed: ((route: string, seconds: number) => void) | undefined;
  private readonly logsAll: boolean;

  constructor(private readonly log: Logger) {
    this.logsAll = log.isLevelEnabled('debug');
  }

  began(): number {
    return this.logsAll || this.onTimed ? performance.now() : 0;
  }

  answered(request: FastifyRequest, status: number): void {
    const route = routeOf(request);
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
