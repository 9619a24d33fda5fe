import { isWithin } from '../../core/domain.js';
import { CHECK_NAME, DEVICE_TEST_CODE, DEVICE_TEST_ZONE } from '../../core/test-names.js';
import type { Clock } from '../../core/time.js';
import { CLASS, FLAG, isRequest, MOST_MESSAGE_BYTES, RCODE, TYPE, UDP_BYTES } from '../wire.js';
import type { PreparedBlock } from './blocking.js';
import { Blocking } from './blocking.js';
import type { ClientQuery } from './client-query.js';
import { keyOfQuery, readClientQuery } from './client-query.js';
import type { Forwarded } from './forwarder.js';
import { Forwarder } from './forwarder.js';
import { SMALL_ANSWER_BYTES } from './limits.js';
import { isLocalQuestion } from './local-names.js';
import { ENDINGS } from './lookup-lines.js';
import type { LookupLines } from './lookup-recorder.js';
import { LookupRecorder } from './lookup-recorder.js';
import type { AdmittedClient, ResolverClient } from './networks.js';
import { ServedNetworks } from './networks.js';
import type { DnsTransport } from './rationing.js';
import { Rationing } from './rationing.js';
import type { ExtendedError } from './replies.js';
import {
  bareReply,
  blockedReply,
  ERROR_CODE,
  emptyReply,
  errorOption,
  forwardedReply,
  truncatedReply,
} from './replies.js';
import type { ResolverSurroundings } from './upstream.js';
import { LOOP_TEST_ZONE } from './upstream.js';
import type { UpstreamSettings } from './upstreams.js';
import { Upstreams } from './upstreams.js';

/** Firefox turns its own DoH off if this name doesn't exist. */
const FIREFOX_CANARY = 'use-application-dns.net';
/** Through this zone an upstream would offer devices its own encrypted resolver, past the filter (RFC 9462). */
const DISCOVERY_ZONE = 'resolver.arpa';
const DEVICE_TEST = new RegExp(`^(${DEVICE_TEST_CODE})\\.${DEVICE_TEST_ZONE.replaceAll('.', '\\.')}$`);
const CHECK_EXPLANATION = errorOption([ERROR_CODE.blocked, "This is Reefbell's test name, so the filter works"]);
const NO_REPLY: Buffer = Buffer.alloc(0);

export interface ResolverSettings extends UpstreamSettings {
  /** The most queries that one client may send in a second. */
  clientRate: number;
  /**
   * This name is forwarded even without a list, so that a sensor that resolves for its own machine can find its server.
   */
  serverName?: string;
}

export type QueryResult = 'cached' | 'forwarded' | 'stale' | 'blocked' | 'own' | 'failed' | 'refused' | 'limited';

interface Asking {
  query: ClientQuery;
  client: AdmittedClient;
  transport: DnsTransport;
}

/** An empty buffer means that nothing is sent. */
export type DnsReply = Buffer | Promise<Buffer>;

/** A forwarding resolver that blocks listed names. It reads no file and no database. */
export class Resolver {
  readonly networks: ServedNetworks = new ServedNetworks();
  readonly blocking: Blocking = new Blocking();
  readonly upstreams: Upstreams;
  readonly forwarder: Forwarder;
  readonly recorder: LookupRecorder;
  readonly results: Record<QueryResult, number> = {
    cached: 0,
    forwarded: 0,
    stale: 0,
    blocked: 0,
    own: 0,
    failed: 0,
    refused: 0,
    limited: 0,
  };
  private readonly rationing: Rationing;
  private hasNamedStranger: boolean = false;

  constructor(
    private readonly settings: ResolverSettings,
    private readonly surroundings: ResolverSurroundings & {
      clock: Clock;
      deliver(lines: LookupLines): Promise<unknown>;
    },
  ) {
    this.upstreams = new Upstreams(settings, surroundings);
    this.forwarder = new Forwarder(this.upstreams, surroundings.monotonic);
    this.recorder = new LookupRecorder(this.upstreams, surroundings.clock, surroundings.deliver);
    this.rationing = new Rationing(settings.clientRate, surroundings.monotonic);
  }

  /** A query passes these steps in order, and the first step that has a reply ends it. */
  answer(bytes: Buffer, client: ResolverClient, transport: DnsTransport): DnsReply {
    if (!isRequest(bytes)) return NO_REPLY;
    const query = readClientQuery(bytes);
    if (!query) return this.refuse(client, transport, bareReply(bytes, RCODE.formErr));
    if (query.name.endsWith(LOOP_TEST_ZONE)) this.noticeLoop(query, client);
    if (!client.network) return this.refuseStranger(query, client, transport);
    const lookup: Asking = { query, client: client as AdmittedClient, transport };
    return (
      this.limitRate(lookup) ??
      this.refuseUnsupported(lookup) ??
      this.failWithoutList(lookup) ??
      this.answerOwnName(lookup) ??
      this.blockName(lookup) ??
      this.forward(lookup)
    );
  }

  private noticeLoop({ name }: ClientQuery, { address }: ResolverClient): void {
    this.upstreams.all.find(({ loopTestName }) => loopTestName === name)?.noteLoop(address);
  }

  private refuseStranger(query: ClientQuery, client: ResolverClient, transport: DnsTransport): Buffer {
    if (!client.isPublic && !client.isLoopback && !this.hasNamedStranger) {
      this.hasNamedStranger = true;
      this.surroundings.say(
        `Refused a query from ${client.address}. If that is one of your devices, name its subnet in --home-net.`,
      );
    }
    return this.refuse(client, transport, emptyReply(query, RCODE.refused));
  }

  private refuse(client: ResolverClient, transport: DnsTransport, reply: Buffer): Buffer {
    this.results.refused++;
    return transport === 'connection' || this.rationing.mayBeRefused(client) ? reply : NO_REPLY;
  }

  private limitRate({ query, client, transport }: Asking): Buffer | undefined {
    if (this.rationing.mayAsk(client, transport)) return undefined;
    this.results.limited++;
    if (transport === 'connection')
      return emptyReply(query, RCODE.refused, [ERROR_CODE.prohibited, 'Too many queries']);
    // If the flood has a forged address, a truncated reply makes the real client retry over TCP.
    return this.rationing.mayBeRefused(client) ? truncatedReply(query) : NO_REPLY;
  }

  private refuseUnsupported({ query, client, transport }: Asking): Buffer | undefined {
    const isTransfer = query.type === TYPE.axfr || query.type === TYPE.ixfr;
    if (query.flags & FLAG.opcode) return this.refuse(client, transport, emptyReply(query, RCODE.notImp));
    if (query.opt?.version) return this.refuse(client, transport, emptyReply(query, RCODE.badVersion));
    if (query.class !== CLASS.in || isTransfer || query.hasRecords)
      return this.refuse(client, transport, emptyReply(query, RCODE.refused));
    // ANY queries are the usual way to amplify an attack, so a public client must send them over TCP.
    return query.type === TYPE.any && transport === 'udp' && client.isPublic ? truncatedReply(query) : undefined;
  }

  private failWithoutList({ query }: Asking): Buffer | undefined {
    if (this.blocking.listings.current || query.name === this.settings.serverName) return undefined;
    this.results.failed++;
    return emptyReply(query, RCODE.servFail, [ERROR_CODE.notReady, 'Reefbell has no list yet']);
  }

  private answerOwnName(lookup: Asking): Buffer | undefined {
    const { query, client } = lookup;
    const { name } = query;
    const testCode = name.endsWith(DEVICE_TEST_ZONE) && DEVICE_TEST.exec(name)?.[1];
    if (testCode) this.recorder.record(client, testCode, ENDINGS.test);
    const isCanary = name === FIREFOX_CANARY && client.network.overlay.entryFor(name)?.kind !== 'allow';
    const isOwnLoopTest =
      name.endsWith(LOOP_TEST_ZONE) && this.upstreams.all.some(({ loopTestName }) => loopTestName === name);
    const isDiscovery = name.endsWith(DISCOVERY_ZONE) && isWithin(name, DISCOVERY_ZONE);
    const isCheck = name.endsWith(CHECK_NAME) && isWithin(name, CHECK_NAME);
    if (!(testCode || isCanary || isOwnLoopTest || isDiscovery || isCheck)) return undefined;
    this.results.own++;
    if (!isCheck) return emptyReply(query, isDiscovery ? RCODE.noError : RCODE.nxDomain);
    this.recorder.record(client, CHECK_NAME, ENDINGS.check);
    return blockedReply(query, CHECK_EXPLANATION, roomFor(lookup));
  }

  private blockName(lookup: Asking): Buffer | undefined {
    const block = this.blocking.ofName(lookup.client.network, lookup.query.name);
    return block && this.block(lookup, block);
  }

  private block(lookup: Asking, { explanation, ending, last }: PreparedBlock): Buffer {
    const { query, client, transport } = lookup;
    this.results.blocked++;
    this.recorder.record(client, query.name, ending, last);
    const reply = blockedReply(query, explanation, roomFor(lookup));
    return transport === 'connection' || this.rationing.maySend(client, reply.length)
      ? reply
      : blockedReply(query, explanation, SMALL_ANSWER_BYTES);
  }

  private forward(lookup: Asking): DnsReply {
    const { query, client } = lookup;
    // Each network has its own cached answers, or their ages would tell one network what another has looked up.
    const key = keyOfQuery(query, client.network.id);
    const cached = this.forwarder.fromCache(key);
    if (cached) return this.passOn(lookup, cached, 'cached');
    const isLocal = isLocalQuestion(query);
    if (isLocal && !(client.isAtHome && this.upstreams.hasLocal)) {
      this.results.own++;
      return emptyReply(query, RCODE.nxDomain);
    }
    const forwarding = this.rationing.whileWaiting(client, () => this.forwarder.fromUpstream(key, query, isLocal));
    if (!forwarding) return this.fail(lookup, [ERROR_CODE.other, 'Too many queries wait for an answer']);
    return forwarding.then((forwarded) => {
      if (!forwarded) return this.fail(lookup, [ERROR_CODE.unreachable, this.whyNoAnswer(client)]);
      // The name may have been listed while the query waited.
      return (
        this.blockName(lookup) ?? this.passOn(lookup, forwarded, forwarded.age === 'stale' ? 'stale' : 'forwarded')
      );
    });
  }

  private passOn(lookup: Asking, { cached, age }: Forwarded, result: QueryResult): Buffer {
    const { query, client, transport } = lookup;
    if (cached.clearedBy !== this.blocking.version) {
      const block = this.blocking.ofAnswer(client.network, query.name, cached.answer);
      if (block === 'unknown') return this.fail(lookup, [ERROR_CODE.notReady, 'Reefbell is still starting']);
      if (block) return this.block(lookup, block);
      cached.clearedBy = this.blocking.version;
    }
    this.results[result]++;
    const reply = forwardedReply(query, cached.answer, age, roomFor(lookup));
    // The client will ask again over TCP, and the lookup is recorded then.
    if (!reply || (transport === 'udp' && !this.rationing.maySend(client, reply.length))) return truncatedReply(query);
    this.recorder.record(client, query.name, cached.ending, cached.last);
    return reply;
  }

  private fail({ query, client }: Asking, error: ExtendedError): Buffer {
    this.results.failed++;
    this.recorder.record(client, query.name, ENDINGS.asked);
    return emptyReply(query, RCODE.servFail, error);
  }

  private whyNoAnswer({ isAtHome }: AdmittedClient): string {
    const looping = this.upstreams.all.find(({ isLooping }) => isLooping);
    return looping && isAtHome ? `Forwarding loop through the upstream ${looping.label}` : 'No upstream answered';
  }
}

function roomFor({ query, transport }: Asking): number {
  if (transport === 'connection') return MOST_MESSAGE_BYTES;
  return Math.min(UDP_BYTES, Math.max(SMALL_ANSWER_BYTES, query.opt?.udpBytes ?? 0));
}
