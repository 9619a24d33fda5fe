import type { RangeSet } from '../../core/address.js';
import type { Audience } from '../../core/audience.js';
import type { TransferLimits } from '../../core/plans.js';
import type { TransferRefusal } from '../../core/transfer-refusals.js';

/** One profile's response policy zone, and who may transfer it. */
export interface Zone {
  profileId: string;
  /** In lower case, with no final dot, as key names are. It is at most 30 characters long. */
  name: string;
  /** HMAC-SHA256. There are two while a rotated key has its grace period, and they have the same name. */
  keys: { name: string; secret: Buffer }[];
  from: RangeSet;
  /** The one that `from` holds for. A transfer fails if the profile has another by then. */
  audience: Audience;
  transfers: TransferLimits;
}

/** Each name stands for two records, `name CNAME .` and `*.name CNAME .`. One marked as an `EXCEPTION` passes instead. */
export interface WholeZone {
  serial: number;
  /** Each name and a line feed, none twice, a few hundred kilobytes at a time. They are as of the serial, however slowly they are read. */
  names: AsyncIterable<Buffer>;
}

export interface ZoneDifference {
  serial: number;
  removed: readonly string[];
  added: readonly string[];
}

/** Someone to tell of a zone's changes. */
export interface Secondary {
  zone: Zone;
  /** The zone's. */
  serial: number;
  address: string;
  port: number;
  /** What it last transferred, and when, if it is known to have. */
  fetched: { serial: number; at: number } | undefined;
}

/** What the zone server needs of the rest. */
export interface ZoneSource {
  /** Nothing for an unknown zone, or one whose account is suspended. It reads only memory. */
  find(name: string): Zone | undefined;
  serialOf(zone: Zone): number;
  whole(zone: Zone): Promise<WholeZone>;
  /**
   * Nothing if the difference isn't known, which calls for the whole zone. For the present serial it is empty.
   * Those who ask the same may get the same object.
   */
  difference(zone: Zone, serial: number): Promise<ZoneDifference | undefined>;
  /** For a transfer that was completed, or an IXFR that found nothing to send. */
  noteTransfer(zone: Zone, address: string, serial: number): void;
  noteRefusal(zone: Zone, address: string, reason: TransferRefusal): void;
  /** The `--notify` addresses, and port 53 of those that have lately completed a transfer. It reads only memory. */
  secondaries(): Secondary[];
  /** Called whenever some zone's serial may have risen. */
  onChange(listener: () => void): void;
}
