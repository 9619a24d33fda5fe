import type { ServerResponse } from 'node:http';
import { SECOND } from '../../core/time.js';
import { buildApp, serve } from '../http/app.js';
import { Refusal } from '../http/refusal.js';
import type { Request } from '../http/request.js';
import { JSON_TYPE } from '../http/route.js';
import type { Services } from '../http/services.js';
import { targetOf } from '../http/target.js';
import { listen, stopListening } from '../listen.js';

/** This port serves only the page that explains a block, the public check page, and the files and data of both. */
const PATHS = /^\/(?:blocked|check|assets\/[\w.]+|app\/(?:site|check|blocked|blocked\/ask))$/;
const MOST_CONNECTIONS = 200;

/**
 * By default the dashboard opens only on the server's own machine, but the link in a blocked answer is opened on other
 * devices. This port serves those devices the block page, and accepts only clients that the resolver answers too.
 */
export class BlockPagePort {
  port: number = 0;
  services: Services | undefined;
  private readonly server = buildApp((request, response) => void this.answer(request, response), {
    maxConnections: MOST_CONNECTIONS,
    idleTimeout: 30 * SECOND,
  });

  /** Listens on the port after the dashboard's, or on any free port if that one is taken. */
  async open(host: string, dashboardPort: number): Promise<void> {
    const url = await listen(this.server, host, dashboardPort + 1).catch(() => listen(this.server, host, 0));
    this.port = Number(new URL(url).port);
  }

  close(): Promise<void> {
    return stopListening(this.server);
  }

  private async answer(request: Request, response: ServerResponse): Promise<void> {
    const { services } = this;
    const network = await services?.resolver?.networkAt(request.socket.remoteAddress ?? '').catch(() => undefined);
    // Browsers send the dashboard's cookie to every port of its host. Drop it, so that nobody is signed in on this
    // port.
    delete request.headers.cookie;
    if (services && network && PATHS.test(targetOf(request.url ?? '').path)) return serve(request, response, services);
    response.writeHead(404, { 'Content-Type': JSON_TYPE });
    response.end(JSON.stringify(new Refusal(404, 'This address only gives the reason for a blocked name').body()));
  }
}
