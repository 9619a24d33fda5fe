import { randomInt } from 'node:crypto';
import { canonicalAddress } from '../../core/address.js';
import { codeOf } from '../../core/failure.js';
import type { Dependencies } from '../../jobs/dependencies.js';
import type { Secondary, ZoneSource } from '../../publish/zones/zone.js';
import type { UdpListener } from '../transport/udp-listener.js';
import { CLASS, FLAG, HEADER_BYTES, OPCODE, TYPE, unsigned, wireName } from '../wire.js';
import { NOTIFY_GAP, NOTIFY_RETRIES } from './limits.js';
import { message, soaRecord } from './message.js';
import type { Monitor } from './monitor.js';

interface Notice {
  serial: number;
  id: number;
  tries: number;
  /** When to send the next try. It is infinite once the NOTIFY has been answered or given up. */
  dueAt: number;
  hasFailed: boolean;
}

const IDS = 0x10000;

/** Sends NOTIFY (RFC 1996) from the address that secondaries know. It is unsigned, as Unbound rejects a signed one. */
export class Notifier {
  /** The latest notice for each zone, address and port. */
  private notices: Map<string, Notice> | undefined;
  /** The notices that await an answer, keyed by the address, port and message id that the answer will have. */
  private unanswered = new Map<string, Notice>();
  private lastId: number = randomInt(IDS);
  private gap: NodeJS.Timeout | undefined;
  private isWanted: boolean = false;
  private isStopped: boolean = false;

  constructor(
    private readonly udp: UdpListener,
    /** This server's address as it appears in the configuration that Reefbell suggests for secondaries. */
    private readonly ownAddress: string,
    private readonly source: ZoneSource,
    private readonly monitor: Monitor,
    private readonly dependencies: Dependencies,
  ) {}

  /** Sends the notices that are due. The first change goes out at once, and changes soon after it are sent together. */
  wake(): void {
    if (this.isStopped) return;
    this.isWanted = this.gap !== undefined;
    if (this.isWanted) return;
    this.gap = setTimeout(() => {
      this.gap = undefined;
      if (this.isWanted) this.wake();
    }, NOTIFY_GAP);
    try {
      this.sendDue();
    } catch (error) {
      this.monitor.failed(error);
    }
  }

  retry(): void {
    const now = this.dependencies.clock();
    if ([...this.unanswered.values()].some(({ dueAt }) => dueAt <= now)) this.wake();
  }

  /**
   * Returns whether the message answers a NOTIFY. Even an error stops the retries, which would only get the same error.
   */
  takeAnswer(bytes: Buffer, address: string, port: number): boolean {
    if (bytes.length < HEADER_BYTES || (bytes.readUInt16BE(2) & FLAG.opcode) !== OPCODE.notify) return false;
    const notice = this.unanswered.get(`${address} ${port} ${bytes.readUInt16BE(0)}`);
    if (notice) notice.dueAt = Infinity;
    return true;
  }

  stop(): void {
    this.isStopped = true;
    clearTimeout(this.gap);
  }

  private sendDue(): void {
    const now = this.dependencies.clock();
    const [notices, unanswered] = [new Map<string, Notice>(), new Map<string, Notice>()];
    for (const secondary of this.source.secondaries()) {
      const address = canonicalAddress(secondary.address);
      const key = `${secondary.zone.name} ${address} ${secondary.port}`;
      if (!address || notices.has(key)) continue;
      const notice = this.noticeFor(secondary, this.notices?.get(key), now);
      notices.set(key, notice);
      if (notice.dueAt <= now) {
        notice.dueAt = now + (NOTIFY_RETRIES[notice.tries++] ?? Infinity);
        this.send({ ...secondary, address }, notice);
      }
      if (notice.dueAt < Infinity) unanswered.set(`${address} ${secondary.port} ${notice.id}`, notice);
    }
    [this.notices, this.unanswered] = [notices, unanswered];
  }

  private noticeFor({ serial, fetched }: Secondary, last: Notice | undefined, now: number): Notice {
    if (last?.serial === serial) return last;
    // A new secondary that has just transferred this serial needs no NOTIFY. At start-up, every secondary gets one.
    const isCurrent = this.notices !== undefined && !last && fetched?.serial === serial;
    this.lastId = (this.lastId + 1) % IDS;
    return {
      serial,
      id: this.lastId,
      tries: 0,
      dueAt: isCurrent ? Infinity : now,
      hasFailed: last?.hasFailed ?? false,
    };
  }

  private send({ zone, serial, address, port }: Secondary, notice: Notice): void {
    const question = Buffer.concat([wireName(zone.name), unsigned(TYPE.soa, 2), unsigned(CLASS.in, 2)]);
    const bytes = message({ id: notice.id, flags: OPCODE.notify | FLAG.authoritative, question }, soaRecord(serial));

    const sent = (error: unknown): void => {
      if (error && !notice.hasFailed && !this.isStopped) {
        this.dependencies.log.warn(
          `Can't send NOTIFY to ${address} port ${port} from the --dns address: ${codeOf(error)}`,
        );
      }
      notice.hasFailed = Boolean(error);
    };
    try {
      this.udp.send(bytes, address, port, this.ownAddress, sent);
    } catch (error) {
      sent(error);
    }
  }
}
