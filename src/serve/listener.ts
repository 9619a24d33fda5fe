import { setMaxListeners } from 'node:events';
import type { Server, ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { PLAN_LIMITS } from '../core/plans.js';
import { floorTo, MINUTE, SECOND } from '../core/time.js';
import { buildApp, type ConnectionLimits, serve } from './http/app.js';
import { Refusal } from './http/refusal.js';
import type { Request } from './http/request.js';
import { JSON_TYPE } from './http/route.js';
import type { Services } from './http/services.js';
import { listen, stopListening } from './listen.js';

/** A request that arrives while the node is starting waits up to this long, so that the client needn't retry. */
const LONGEST_WAIT: number = 15 * SECOND;

/**
 * A node's HTTP port. It opens before the store does, so that the node can report that it is alive but not yet ready.
 */
export class Listener {
  url: string = '';
  /** Why the node can't serve requests, if the cause is one that a short wait won't fix. */
  fault: string | undefined;
  private readonly server: Server;
  private services: Services | undefined;
  private readonly starting = new AbortController();

  private constructor(limits: ConnectionLimits) {
    setMaxListeners(0, this.starting.signal);
    this.server = buildApp(
      (request, response) =>
        void (this.services ? serve(request, response, this.services) : this.answerEarly(request, response)),
      limits,
    );
  }

  static async open(settings: ConnectionLimits & { host: string; port: number }): Promise<Listener> {
    const listener = new Listener(settings);
    listener.url = await listen(listener.server, settings.host, settings.port);
    return listener;
  }

  attach(services: Services): void {
    this.services = services;
    this.starting.abort();
  }

  close(): Promise<void> {
    this.starting.abort();
    return stopListening(this.server);
  }

  private async answerEarly(request: Request, response: ServerResponse): Promise<void> {
    const [path] = (request.url ?? '').split('?');
    if (path === '/healthz')
      return void response.writeHead(200, { 'Content-Type': JSON_TYPE }).end(JSON.stringify({ status: 'ok' }));
    if (path !== '/readyz' && !this.fault)
      await sleep(LONGEST_WAIT, undefined, { signal: this.starting.signal }).catch(() => undefined);
    if (this.services) return serve(request, response, this.services);
    const { perMinute } = PLAN_LIMITS.free;
    response.writeHead(503, {
      'Content-Type': JSON_TYPE,
      'Cache-Control': 'no-store',
      'Access-Control-Allow-Origin': '*',
      'Retry-After': 5,
      // Quotas aren't loaded yet and no key can be checked, so the headers show an unused quota of the Free plan.
      'X-RateLimit-Limit': perMinute,
      'X-RateLimit-Remaining': perMinute,
      'X-RateLimit-Reset': (floorTo(Date.now(), MINUTE) + MINUTE) / SECOND,
    });
    response.end(JSON.stringify(new Refusal(503, this.fault ?? 'This node is starting; try again shortly').body()));
  }
}
