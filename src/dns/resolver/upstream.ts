import { randomBytes } from 'node:crypto';
import { isIP } from 'node:net';
import { codeOf, messageOf } from '../../core/failure.js';
import { excerpt } from '../../core/text.js';
import { MINUTE, SECOND } from '../../core/time.js';
import type { UpstreamAddress } from '../upstream/address.js';
import { labelOfUpstream } from '../upstream/address.js';
import { HttpsExchanger, tlsExchanger } from '../upstream/encrypted.js';
import type { Exchanger } from '../upstream/exchange.js';
import { rejectsEdns, Silence } from '../upstream/exchange.js';
import { PlainExchanger } from '../upstream/plain.js';
import { TYPE } from '../wire.js';
import type { ClientQuery } from './client-query.js';
import { ownQuery, upstreamMessage } from './client-query.js';
import { UPSTREAM_REST } from './limits.js';
import type { UpstreamAnswer } from './upstream-answer.js';
import { isConclusive, readUpstreamAnswer } from './upstream-answer.js';

/** To detect a forwarding loop, the resolver sends a random name in this zone upstream, and sees if it comes back. */
export const LOOP_TEST_ZONE = 'reefbell-loop.example.com';
const LOOP_TEST_GAP: number = 5 * SECOND;
/** One name's own servers can be slow, so an upstream is reported as silent only after this many time-outs in a row. */
const SILENCES_TO_REPORT = 3;
/** An upstream that comes and goes is reported no more often than this. */
const REPORT_GAP: number = MINUTE;

export interface ResolverSurroundings {
  /** A time in milliseconds that isn't affected by changes to the machine's clock. */
  monotonic(): number;
  say(message: string): void;
}

function exchangerFor(address: UpstreamAddress): Exchanger {
  if (address.protocol === 'plain') return new PlainExchanger(address);
  return address.protocol === 'tls' ? tlsExchanger(address) : new HttpsExchanger(address);
}

/** One server that queries are forwarded to, and how it has been doing. */
export class Upstream {
  readonly label: string;
  /** How many queries in a row have got no reply. */
  failures: number = 0;
  loopTestName: string | undefined;
  private readonly exchanger: Exchanger;
  private readonly waiting = new Set<(error: unknown) => void>();
  private restsUntil: number = Number.NEGATIVE_INFINITY;
  private loopsUntil: number = Number.NEGATIVE_INFINITY;
  private loopTestedAt: number = Number.NEGATIVE_INFINITY;
  private reported: string | undefined;
  private reportedAt: number = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly address: UpstreamAddress,
    private readonly surroundings: ResolverSurroundings,
  ) {
    this.label = labelOfUpstream(address);
    this.exchanger = exchangerFor(address);
  }

  get isResting(): boolean {
    return this.surroundings.monotonic() < this.restsUntil;
  }

  get isLooping(): boolean {
    return this.surroundings.monotonic() < this.loopsUntil;
  }

  get openQueries(): number {
    return this.waiting.size;
  }

  /** Returns undefined if no usable reply comes. */
  async ask(query: ClientQuery): Promise<UpstreamAnswer | undefined> {
    try {
      const first = await this.exchange(query, true);
      // A malformed reply can be one zone's fault, so it doesn't count against the upstream.
      const answer = readUpstreamAnswer(rejectsEdns(first) ? await this.exchange(query, false) : first);
      this.failures = 0;
      if (!answer || !isConclusive(answer)) this.testForLoop();
      else if (this.reported) this.report(undefined);
      return answer;
    } catch (error) {
      this.failures++;
      this.rest();
      const isNews = this.surroundings.monotonic() - this.reportedAt >= REPORT_GAP;
      if (isNews && !this.isLooping && (!(error instanceof Silence) || this.failures >= SILENCES_TO_REPORT))
        this.report(`The upstream ${this.label} can't be used: ${this.causeOf(error)}.`);
      return undefined;
    }
  }

  /** Moves this upstream behind the others for a while. */
  rest(): void {
    this.restsUntil = this.surroundings.monotonic() + UPSTREAM_REST;
  }

  /**
   * Checks whether the upstream forwards queries back to this resolver. From here such a loop only looks like a slow
   * upstream, so the check is made whenever the upstream is slow or fails.
   */
  testForLoop(): void {
    const now = this.surroundings.monotonic();
    if (now - this.loopTestedAt < LOOP_TEST_GAP) return;
    this.loopTestedAt = now;
    this.loopTestName = `${randomBytes(12).toString('hex')}.${LOOP_TEST_ZONE}`;
    this.exchange(ownQuery(this.loopTestName, TYPE.a), true).catch(() => undefined);
  }

  noteLoop(sender: string): void {
    this.loopsUntil = this.surroundings.monotonic() + UPSTREAM_REST;
    this.report(
      `There is a forwarding loop: a query that was sent to the upstream ${this.label} came back from ${sender}. Have that server forward somewhere else, or give another --upstream.`,
    );
    for (const abandon of this.waiting) abandon(new Silence());
  }

  close(): void {
    this.exchanger.close();
  }

  private exchange(query: ClientQuery, withEdns: boolean): Promise<Buffer> {
    let abandon: (error: unknown) => void = () => undefined;
    return new Promise<Buffer>((resolve, reject) => {
      abandon = reject;
      this.waiting.add(abandon);
      this.exchanger.exchange(upstreamMessage(query, withEdns), query.questionEnd).then(resolve, reject);
    }).finally(() => this.waiting.delete(abandon));
  }

  private causeOf(error: unknown): string {
    const { host, protocol } = this.address;
    if (codeOf(error) === 'ECONNREFUSED') return 'nothing listens there';
    const mayBeLookup = !isIP(host) && (error instanceof Silence || /^(?:ENOTFOUND|EAI_)/.test(codeOf(error)));
    const advice = `. If this machine looks names up through Reefbell, give the upstream as ${protocol}://ADDRESS#${host}`;
    return excerpt(messageOf(error), 300) + (mayBeLookup ? advice : '');
  }

  private report(fault: string | undefined): void {
    if (fault !== this.reported) this.surroundings.say(fault ?? `The upstream ${this.label} answers again.`);
    this.reported = fault;
    this.reportedAt = this.surroundings.monotonic();
  }
}
