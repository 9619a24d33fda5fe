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
  /** Infinite once it is answered, or given up. */
  dueAt: number;
  hasFailed: boolean;
}

const IDS = 0x10000;

/** Sends NOTIFY (RFC 1996): unsigned, since Unbound rejects a signed one, and from the address that secondaries know. */
export class Notifier {
  /** The latest for each zone, address and port. */
  private notices: Map<string, Notice> | undefined;
  /** By the address, port and id that an answer will have. */
  private unanswered = new Map<string, Notice>();
  private lastId: number = randomInt(IDS);
  private gap: NodeJS.Timeout | undefined;
  private isWanted: boolean = false;
  private isStopped: boolean = false;

  constructor(
    private readonly udp: UdpListener,
    /** The address that the set-up lines give. */
    private readonly ownAddress: string,
    private readonly source: ZoneSource,
    private readonly monitor: Monitor,
    private readonly dependencies: Dependencies,
  ) {}

  /** A lone change goes at once, and those that follow it closely go together. */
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

  /** Whether this is the answer to a NOTIFY. Even an error ends the tries, since it would only be repeated. */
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
    // One that has just become known by its transfer has nothing to learn. At the start, all are told.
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
