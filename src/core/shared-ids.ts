// The UUIDs in TAXII and the MISP feed have Reefbell's ids embedded in them, so they are stable and can be decoded.
import type { Audience } from './audience.js';
import { KINDS } from './kinds/index.js';
import type { KindName } from './kinds/names.js';

/** Each MISP event covers this many consecutive threat ids. */
export const EVENT_SPAN: number = 1000;

/** A UUID's variant digit. MISP allows a UUID in only one event, so each audience gets different UUIDs. */
const VARIANTS = {
  threat: { public: '8', internal: '9' },
  event: { public: 'a', internal: 'b' },
} as const;
const UUID = /([0-9a-f]{6})([0-9a-f]{2})-([0-9a-f]{4})-4([0-9a-f]{3})-[89ab]([0-9a-f]{3})-[0-9a-f]{2}([0-9a-f]{10})$/;

function uuidOf(serviceId: string, variant: string, number: number, time: number): string {
  const digits = number.toString(16).padStart(12, '0');
  const stamp = (time % 2 ** 32).toString(16).padStart(8, '0');
  const middle = `${digits.slice(0, 2)}-${digits.slice(2, 6)}-4${digits.slice(6, 9)}-${variant}${digits.slice(9)}`;
  return `${stamp.slice(2)}${middle}-${stamp.slice(0, 2)}${serviceId}`;
}

/** The UUID includes the listing time, because a store that was restored from a backup reuses ids. */
export function threatUuid(
  serviceId: string,
  { id, listedAt }: { id: number; listedAt: number },
  audience: Audience = 'public',
): string {
  return uuidOf(serviceId, VARIANTS.threat[audience], id, listedAt);
}

export function eventUuid(serviceId: string, number: number, audience: Audience, kind: KindName): string {
  return uuidOf(serviceId, VARIANTS.event[audience], number, KINDS[kind].sharing.number);
}

export function serviceUuid(serviceId: string): string {
  return uuidOf(serviceId, VARIANTS.threat.public, 0, 0);
}

/** Decodes the service id and the number from such a UUID at the end of a text. */
export function readUuid(text: string): { serviceId: string; number: number } | undefined {
  const [, , first, second, third, fourth, serviceId] = UUID.exec(text) ?? [];
  return serviceId ? { serviceId, number: Number.parseInt(`${first}${second}${third}${fourth}`, 16) } : undefined;
}

export function eventOf(threatId: number): number {
  return Math.floor(threatId / EVENT_SPAN);
}
