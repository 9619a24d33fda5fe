import { addTo } from '../../core/collections.js';
import { RateLimit } from '../../core/rate-limit.js';
import type { Clock } from '../../core/time.js';
import { HOUR } from '../../core/time.js';
import { isTransferRefusal } from '../../core/transfer-refusals.js';
import type { Zone, ZoneDifference, ZoneSource } from '../../publish/zones/zone.js';
import { RCODE } from '../wire.js';
import { LARGE_DIFFERENCE, MOST_NAMES_IN_DIFFERENCES, SMALL_DIFFERENCE } from './limits.js';
import type { Heading } from './message.js';
import { message, soaRecord } from './message.js';
import type { Monitor } from './monitor.js';
import { type Accepted, admit, errorMessage, type Peer, type Refused } from './request.js';
import { differenceMessages, wholeMessages } from './transfer.js';

/** Answers requests from both UDP and TCP. */
export class Responder {
  private readonly running = new Map<string, number>();
  /** The IXFR differences that are being sent, each with the number of secondaries that are receiving it. */
  private readonly sending = new Map<ZoneDifference, number>();
  private readonly started: RateLimit;

  constructor(
    private readonly source: ZoneSource,
    private readonly monitor: Monitor,
    private readonly clock: Clock,
  ) {
    this.started = new RateLimit(HOUR, clock);
  }

  admit(bytes: Buffer, peer: Peer): Accepted | Refused {
    return admit(bytes, peer, this.source, this.clock);
  }

  /** Yields the answer's messages. The caller takes the next one only after it has sent the previous one. */
  async *answer(request: Accepted | Refused, peer: Peer): AsyncGenerator<Buffer> {
    if (request.kind === 'refused') {
      this.monitor.refused(request.reason);
      if (request.zone && isTransferRefusal(request.reason))
        this.source.noteRefusal(request.zone, peer.address, request.reason);
      yield request.reply;
      return;
    }
    const { zone, heading, sign } = request;
    try {
      if (request.kind === 'soa') yield sign(message(heading, soaRecord(this.source.serialOf(zone))));
      else for await (const part of this.transfer(request, peer)) yield sign(part);
    } catch (error) {
      this.monitor.failed(error);
      this.monitor.refused('server_failure');
      // This also ends a transfer that has begun, and the secondary keeps what it had.
      yield sign(errorMessage(heading, RCODE.servFail));
    }
  }

  private async *transfer(request: Accepted, peer: Peer): AsyncGenerator<Buffer> {
    if (!(yield* this.differenceTransfer(request, peer))) yield* this.wholeTransfer(request, peer);
  }

  /** Sends an IXFR. Returns false if the whole zone has to be sent instead. */
  private async *differenceTransfer({ zone, heading, serial }: Accepted, peer: Peer): AsyncGenerator<Buffer, boolean> {
    const difference = serial === undefined ? undefined : await this.source.difference(zone, serial);
    if (serial === undefined || !difference || !this.hasRoomFor(difference)) return false;
    if (difference.serial >>> 0 === serial) yield message(heading, soaRecord(serial));
    else {
      addTo(this.sending, difference);
      try {
        const send = async function* (): AsyncGenerator<Buffer> {
          yield* differenceMessages(heading, serial, difference);
        };
        if (sizeOf(difference) <= LARGE_DIFFERENCE) yield* send();
        else if (!(yield* this.withinPlan(zone, heading, peer, send))) return true;
      } finally {
        addTo(this.sending, difference, -1);
        if (this.sending.get(difference) === 0) this.sending.delete(difference);
      }
      this.monitor.transferred('ixfr');
    }
    this.source.noteTransfer(zone, peer.address, difference.serial);
    return true;
  }

  private hasRoomFor(difference: ZoneDifference): boolean {
    if (sizeOf(difference) <= SMALL_DIFFERENCE || this.sending.has(difference)) return true;
    return [...this.sending.keys(), difference].reduce((sum, own) => sum + sizeOf(own), 0) <= MOST_NAMES_IN_DIFFERENCES;
  }

  private async *wholeTransfer({ zone, heading }: Accepted, peer: Peer): AsyncGenerator<Buffer> {
    const { source, monitor } = this;
    yield* this.withinPlan(zone, heading, peer, async function* () {
      const whole = await source.whole(zone);
      yield* wholeMessages(heading, whole);
      monitor.transferred('axfr');
      source.noteTransfer(zone, peer.address, whole.serial);
    });
  }

  /** Sends a large transfer if the limits of the profile's plan allow it, and returns whether they did. */
  private async *withinPlan(
    zone: Zone,
    heading: Heading,
    peer: Peer,
    send: () => AsyncGenerator<Buffer>,
  ): AsyncGenerator<Buffer, boolean> {
    const { profileId, transfers } = zone;
    if ((this.running.get(profileId) ?? 0) >= transfers.atOnce || !this.started.take(profileId, transfers.perHour)) {
      this.monitor.refused('transfer_limit');
      this.source.noteRefusal(zone, peer.address, 'transfer_limit');
      yield errorMessage(heading, RCODE.refused);
      return false;
    }
    addTo(this.running, profileId);
    try {
      yield* send();
      return true;
    } finally {
      addTo(this.running, profileId, -1);
      if (this.running.get(profileId) === 0) this.running.delete(profileId);
    }
  }
}

function sizeOf({ removed, added }: ZoneDifference): number {
  return removed.length + added.length;
}
