import { once } from 'node:events';
import { createSecureServer, type Http2ServerRequest, type Http2ServerResponse } from 'node:http2';
import { unescape as unescapeText } from 'node:querystring';
import { createServer, type Server } from 'node:tls';
import { hostAndPort } from '../../core/endpoint.js';
import { causeOf, messageOf } from '../../core/failure.js';
import { SECOND } from '../../core/time.js';
import type { CertificateFiles } from '../transport/certificate.js';
import { RenewedCertificate, readKeyPair } from '../transport/certificate.js';
import type { DohRequest, DohResult } from '../transport/doh.js';
import { answerDoh, UNKNOWN_RESOLVER } from '../transport/doh.js';
import { explainPortFault } from '../transport/port-faults.js';
import type { Sockets } from '../transport/sockets.js';
import { openSockets } from '../transport/sockets.js';
import { DOH_TYPE, MOST_QUERY_BYTES, RCODE } from '../wire.js';
import { ConnectionGate, IDLE_CONNECTION_TIME, MOST_OPEN_QUERIES, serveConnection } from './connections.js';
import type { ClientIdentity, ResolverClient } from './networks.js';
import type { DnsTransport } from './rationing.js';
import { bareReply } from './replies.js';
import type { DnsReply, Resolver } from './resolver.js';
import { answerInRounds } from './udp-rounds.js';

const HANDSHAKE_TIME: number = 10 * SECOND;
const ANY_ORIGIN = 'https://resolver';
const DOH_PATH = /^\/dns-query(?:\/([^/]+)(?:\/([^/]+))?)?\/?$/;

/** Where the resolver listens. Each place is HOST:PORT. */
export interface ListenerSettings {
  plain: string;
  tls: string | undefined;
  https: string | undefined;
  certificate: CertificateFiles | undefined;
  /** On a server, DoH and DoT always need a resolver id. A sensor has one network, and goes by the client's address. */
  needsIds: boolean;
}

/** Reads `ID.dns.example.org` or `DEVICE-ID.dns.example.org`. */
function identityInServerName(serverName: string): ClientIdentity {
  const [label = ''] = serverName.split('.', 1);
  const hyphen = label.lastIndexOf('-');
  return { resolverId: label.slice(hyphen + 1), deviceName: hyphen > 0 ? label.slice(0, hyphen) : undefined };
}

/** The resolver's ports. */
export class ResolverListeners {
  private readonly gate = new ConnectionGate();
  private readonly secureServers: Server[] = [];
  private sockets: Sockets | undefined;
  private certificate: RenewedCertificate | undefined;

  constructor(
    private readonly resolver: Resolver,
    private readonly settings: ListenerSettings,
    private readonly say: (message: string) => void,
  ) {}

  async open(): Promise<void> {
    const { plain, tls, https, certificate: files } = this.settings;
    this.certificate = files && new RenewedCertificate(files, await readKeyPair(files), this.say);
    await this.openPlain(plain);
    const options = { ...this.certificate?.pair, handshakeTimeout: HANDSHAKE_TIME, noDelay: true };
    if (tls) {
      const server = createServer({ ...options, allowHalfOpen: true }, (socket) => {
        const identity = identityInServerName(socket.servername || '');
        const address = socket.remoteAddress ?? '';
        serveConnection(socket, (query) => this.answer(query, this.clientFor(identity, address), 'connection'));
      });
      await this.openSecure(server, tls, '--filter-tls');
    }
    if (https) {
      const server = createSecureServer(
        { ...options, allowHTTP1: true, settings: { maxConcurrentStreams: MOST_OPEN_QUERIES } },
        (request, response) => void this.serveHttps(request, response).catch(() => response.destroy()),
      );
      await this.openSecure(server.setTimeout(IDLE_CONNECTION_TIME), https, '--filter-https');
    }
  }

  /** Picks up changes to the machine's addresses and a renewed certificate. */
  async refresh(): Promise<void> {
    await this.sockets?.udp.followAddresses();
    if (await this.certificate?.reload())
      for (const server of this.secureServers) server.setSecureContext({ ...this.certificate?.pair });
  }

  async close(): Promise<void> {
    for (const server of [this.sockets?.tcp, ...this.secureServers]) server?.close();
    this.gate.closeAll();
    await this.sockets?.udp.close();
  }

  answerDoh(identity: ClientIdentity, address: string, request: DohRequest): Promise<DohResult> | DohResult {
    const client = this.clientFor(identity, address);
    if (!client.network && this.settings.needsIds) return UNKNOWN_RESOLVER;
    return answerDoh(request, (query) => this.answer(query, client, 'connection'));
  }

  private clientFor(identity: ClientIdentity, address: string): ResolverClient {
    const { networks } = this.resolver;
    return this.settings.needsIds ? networks.clientWith(identity, address) : networks.clientAt(address);
  }

  /** Catches any error in answering one query, which must not end the thread that a whole network depends on. */
  private answer(query: Buffer, client: ResolverClient, transport: DnsTransport): DnsReply {
    try {
      const reply = this.resolver.answer(query, client, transport);
      return reply instanceof Promise ? reply.catch((error: unknown) => this.failure(query, error)) : reply;
    } catch (error) {
      return this.failure(query, error);
    }
  }

  private failure(query: Buffer, error: unknown): Buffer {
    this.say(`Answering a query failed: ${messageOf(error)}`);
    return bareReply(query, RCODE.servFail);
  }

  private async openPlain(place: string): Promise<void> {
    const { networks } = this.resolver;
    this.sockets = await openSockets(place, '--filter');
    this.sockets.tcp.on('error', (error) => this.say(`The resolver can't take a connection: ${causeOf(error)}`));
    this.sockets.tcp.on('connection', (socket) => {
      const address = socket.remoteAddress ?? '';
      if (this.gate.admit(socket))
        serveConnection(socket, (query) => this.answer(query, networks.clientAt(address), 'connection'));
    });
    this.sockets.udp.handlers = {
      // A reply that can't be sent is like one that is lost on the way.
      error: () => undefined,
      message: answerInRounds((query, address) => this.answer(query, networks.clientAt(address), 'udp')),
    };
  }

  private async openSecure(server: Server, place: string, flag: string): Promise<void> {
    const [host, port] = hostAndPort(place);
    this.secureServers.push(server);
    server.on('connection', (socket) => this.gate.admit(socket));
    server.on('tlsClientError', (_error, socket) => socket.destroy());
    await once(server.listen({ host, port: Number(port), backlog: 4096 }), 'listening').catch((error: unknown) => {
      throw explainPortFault(error, { host, port: Number(port), flag });
    });
    server.on('error', (error) => this.say(`The resolver can't take a connection: ${causeOf(error)}`));
  }

  private async serveHttps(request: Http2ServerRequest, response: Http2ServerResponse): Promise<void> {
    // A target that is no URL, such as `//[`, is answered like any unknown path.
    const url = new URL(URL.canParse(request.url, ANY_ORIGIN) ? request.url : '/', ANY_ORIGIN);
    const [path, resolverId = '', device] = DOH_PATH.exec(url.pathname) ?? [];
    const address = request.socket.remoteAddress ?? '';
    const deadline = setTimeout(() => response.destroy(), IDLE_CONNECTION_TIME);
    response.once('close', () => clearTimeout(deadline));
    let body: Buffer = Buffer.alloc(0);
    for await (const chunk of request) if (body.length <= MOST_QUERY_BYTES) body = Buffer.concat([body, chunk]);
    const { method, headers } = request;
    const asked = {
      method,
      encoded: url.searchParams.get('dns') ?? undefined,
      contentType: headers['content-type'],
      body,
    };
    const identity = { resolverId, deviceName: device && unescapeText(device) };
    const result = path ? await this.answerDoh(identity, address, asked) : UNKNOWN_RESOLVER;
    const [status, type, content] =
      'reply' in result
        ? [200, DOH_TYPE, result.reply]
        : [result.status, 'text/plain', Buffer.from(`${result.message}\n`)];
    response.writeHead(status, {
      'Content-Type': type,
      'Content-Length': content.length,
      'Cache-Control': 'private, no-cache',
    });
    response.end(content);
  }
}
