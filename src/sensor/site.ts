import { networkInterfaces } from 'node:os';
import { LONG_AGO, type Monotonic, systemMonotonic } from '../client/monotonic.js';
import { AddressRanges, canonicalAddress, canonicalRange, isPublicAddress } from '../core/address.js';
import { remember } from '../core/collections.js';
import { type Clock, HOUR } from '../core/time.js';
import type { Site } from '../formats/logs/events.js';

const DATES_KEPT: number = 5000;

/** `clock` is for dates alone. Waits and intervals go by `monotonic`. */
export interface LocalSite extends Site {
  monotonic: Monotonic;
  /**
   * The age of a date, such as a file's. After the first call for a date, changes to the wall clock don't affect it.
   */
  ageOf(date: number): number;
}

/** A site is its private networks, the networks that this machine is on, and those that the user names. */
export function localSite(
  homeNets: readonly string[],
  clock: Clock,
  say: (message: string) => void,
  monotonic: Monotonic = systemMonotonic,
): LocalSite {
  const attached = Object.values(networkInterfaces()).flatMap((faces = []) =>
    faces.flatMap((face) => canonicalRange(face.cidr ?? '') ?? []),
  );
  const home = new AddressRanges([...homeNets, ...attached]);
  const warned = new Map<string, number>();
  const origins = new Map<number, number>();
  return {
    clock,
    monotonic,
    ageOf(date: number): number {
      const origin = origins.get(date) ?? monotonic() - Math.max(0, clock() - date);
      remember(origins, date, origin, DATES_KEPT);
      return monotonic() - origin;
    },
    isHome(text: string): boolean {
      const address = canonicalAddress(text);
      return address !== undefined && (!isPublicAddress(address) || home.has(address));
    },
    warn(message: string): void {
      if (monotonic() - (warned.get(message) ?? LONG_AGO) < HOUR) return;
      remember(warned, message, monotonic(), 1000);
      say(message);
    },
  };
}
