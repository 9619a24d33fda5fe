import type { RangeSet } from '../../core/address.js';
import type { Audience } from '../../core/audience.js';
import type { TransferLimits } from '../../core/plans.js';
import type { TransferRefusal } from '../../core/transfer-refusals.js';

/** One profile's response policy zone, and who may transfer it. */
export interface Zone {
  profileId: string;
  /** The zone's name, in lower case with no final dot, like the keys' names. It is at most 30 characters long. */
  name: string;
  /** The TSIG keys, for HMAC-SHA256. During a rotated key's grace period there are two keys with the same name. */
  keys: { name: string; secret: Buffer }[];
  from: RangeSet;
  /** The audience for which `from` was checked. A transfer fails if the profile's audience has changed since then. */
  audience: Audience;
  transfers: TransferLimits;
}

/**
 * Each name stands for two records, `name CNAME .` and `*.name CNAME .`. A name that starts with `EXCEPTION` is allowed
 * instead of blocked.
 */
export interface WholeZone {
  serial: number;
  /**
   * The names, one a line with no duplicates, in buffers of a few hundred kilobytes. They show the zone as it was at
   * `serial`, however slowly they are read.
   */
  names: AsyncIterable<Buffer>;
}

export interface ZoneDifference {
  serial: number;
  removed: readonly string[];
  added: readonly string[];
}

/** A secondary server that is sent a NOTIFY when a zone changes. */
export interface Secondary {
  zone: Zone;
  /** The zone's current serial. */
  serial: number;
  address: string;
  port: number;
  /** The serial and the time of the secondary's last transfer, if one is known. */
  fetched: { serial: number; at: number } | undefined;
}

/** What the zone server needs from the rest of the service. */
export interface ZoneSource {
  /** Returns undefined for an unknown zone, or for one whose account is suspended. It reads only memory. */
  find(name: string): Zone | undefined;
  serialOf(zone: Zone): number;
  whole(zone: Zone): Promise<WholeZone>;
  /**
   * Returns the changes since `serial`, which are empty for the current serial. Returns undefined if they aren't known,
   * in which case the whole zone must be sent. Callers with the same request may get the same object.
   */
  difference(zone: Zone, serial: number): Promise<ZoneDifference | undefined>;
  /** Records a completed transfer, or an IXFR that found nothing to send. */
  noteTransfer(zone: Zone, address: string, serial: number): void;
  noteRefusal(zone: Zone, address: string, reason: TransferRefusal): void;
  /** Returns the `--notify` addresses, and port 53 of each address with a recent transfer. It reads only memory. */
  secondaries(): Secondary[];
  /** Called whenever some zone's serial may have risen. */
  onChange(listener: () => void): void;
}
