import { networkInterfaces } from 'node:os';
import { AddressRanges, canonicalAddress, canonicalRange, isPublicAddress } from '../core/address.js';
import { remember } from '../core/collections.js';
import { type Clock, HOUR } from '../core/time.js';
import type { Site } from '../formats/logs/events.js';

/** A site is its private networks, the networks that this machine is on, and those that the user names. */
export function localSite(homeNets: readonly string[], clock: Clock, say: (message: string) => void): Site {
  const attached = Object.values(networkInterfaces()).flatMap((faces = []) =>
    faces.flatMap((face) => canonicalRange(face.cidr ?? '') ?? []),
  );
  const home = new AddressRanges([...homeNets, ...attached]);
  const warned = new Map<string, number>();
  return {
    clock,
    isHome(text: string): boolean {
      const address = canonicalAddress(text);
      return address !== undefined && (!isPublicAddress(address) || home.has(address));
    },
    warn(message: string): void {
      if (clock() - (warned.get(message) ?? 0) < HOUR) return;
      remember(warned, message, clock(), 1000);
      say(message);
    },
  };
}
