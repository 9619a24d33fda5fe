import { type LookupAddress, lookup } from 'node:dns';
import { isIP, type LookupFunction } from 'node:net';
import { type ConnectionOptions, checkServerIdentity, connect } from 'node:tls';
import type { Pool } from 'undici';
import { endpoint, urlHostOf } from '../../core/endpoint.js';
import { within } from '../../core/within.js';
import { DOH_TYPE, MOST_MESSAGE_BYTES } from '../wire.js';
import type { UpstreamAddress } from './address.js';
import type { Exchanger } from './exchange.js';
import { isReplyTo, Silence, UPSTREAM_TIMEOUT } from './exchange.js';
import { StreamExchanger } from './stream.js';

/**
 * Looks up an upstream's name. The machine may use this very resolver for that, so the last known addresses are used
 * while a new lookup runs.
 */
function rememberingLookup(): LookupFunction {
  let known: LookupAddress[] | undefined;
  let asking: Promise<unknown> | undefined;
  return (host, { all }, found) => {
    asking ??= new Promise((resolve) =>
      lookup(host, { all: true }, (error, addresses) => {
        if (!error) known = addresses;
        asking = undefined;
        resolve(error);
      }),
    );
    void Promise.resolve(known ?? asking).then((error) => {
      if (!known?.[0]) found(error as Error, []);
      else if (all) found(null, known);
      else found(null, known[0].address, known[0].family);
    });
  };
}

function tlsOptionsFor({ name }: UpstreamAddress): ConnectionOptions {
  return {
    lookup: rememberingLookup(),
    servername: isIP(name) ? undefined : name,
    checkServerIdentity: (_host, certificate) => checkServerIdentity(name, certificate),
  };
}

/** DNS over TLS (RFC 7858). Nothing is sent until the certificate has been verified. */
export function tlsExchanger(address: UpstreamAddress): Exchanger {
  const options = { ...tlsOptionsFor(address), host: address.host, port: address.port };
  return new StreamExchanger(() => connect(options));
}

/** DNS over HTTPS (RFC 8484), with HTTP/2 where the upstream has it. */
export class HttpsExchanger implements Exchanger {
  private readonly pool: Promise<Pool>;

  constructor(private readonly address: UpstreamAddress) {
    const limits = { allowH2: true, connections: 64, maxResponseSize: MOST_MESSAGE_BYTES };
    const options = { ...limits, connect: { ...tlsOptionsFor(address), timeout: UPSTREAM_TIMEOUT } };
    this.pool = import('undici').then(
      ({ Pool }) => new Pool(`https://${endpoint(address.host, address.port)}`, options),
    );
  }

  /** A request that is waiting for a connection ignores its abort signal, so the timeout is enforced here too. */
  async exchange(query: Buffer, questionEnd: number): Promise<Buffer> {
    const reply = await within(UPSTREAM_TIMEOUT, this.request(query, questionEnd));
    if (reply) return reply;
    throw new Silence();
  }

  private async request(query: Buffer, questionEnd: number): Promise<Buffer> {
    const { name, port, path } = this.address;
    const signal = AbortSignal.timeout(UPSTREAM_TIMEOUT);
    const host = port === 443 ? urlHostOf(name) : endpoint(name, port);
    const headers = { host, 'content-type': DOH_TYPE, accept: DOH_TYPE };
    try {
      const { statusCode, body } = await (await this.pool).request({
        method: 'POST',
        path,
        headers,
        body: query,
        signal,
      });
      const reply = Buffer.from(await body.arrayBuffer());
      if (statusCode !== 200) throw new Error(`it answered with HTTP status ${statusCode}`);
      if (!isReplyTo(query, questionEnd, reply)) throw new Error('its answer is not a reply to the query');
      return reply;
    } catch (error) {
      throw signal.aborted ? new Silence() : error;
    }
  }

  close(): void {
    void this.pool.then((pool) => pool.destroy());
  }
}
