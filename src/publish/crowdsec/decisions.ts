import type { RangeSet } from '../../core/address.js';
import { without } from '../../core/address.js';
import { DAY, SECOND } from '../../core/time.js';
import type { Listing } from '../../store/tables/threats.js';

/**
 * A ban lasts this long, and is then sent again if its address is still listed. So even if a bouncer misses a removal,
 * the ban ends within this time. A ban isn't renewed earlier, because nftables keeps the first timeout that it was
 * given.
 */
export const BAN_PERIOD: number = 7 * DAY;

export type Banned = Pick<Listing, 'id' | 'value' | 'type' | 'listedAt'>;

export interface BouncerDecision {
  id: number;
  origin: 'reefbell';
  type: 'ban';
  scope: 'Ip' | 'Range';
  value: string;
  duration: string;
  scenario: string;
}

function decision(id: number, value: string, duration: string, scenario: string): BouncerDecision {
  return {
    id,
    origin: 'reefbell',
    type: 'ban',
    scope: value.includes('/') ? 'Range' : 'Ip',
    value,
    duration,
    scenario,
  };
}

/** Returns how many whole ban periods have passed between a listing's start and `time`. */
export function bansEndedBy(listedAt: number, time: number): number {
  return Math.floor(Math.max(0, time - listedAt) / BAN_PERIOD);
}

/** Returns one ban for a listing. A range that contains shared addresses is split into several bans that avoid them. */
export function bansOf({ id, value, type, listedAt }: Banned, shared: RangeSet, now: number): BouncerDecision[] {
  const end = Math.min(listedAt, now) + BAN_PERIOD * (1 + bansEndedBy(listedAt, now));
  const left = Math.ceil((end - now) / SECOND);
  const duration = `${Math.floor(left / 3600)}h${Math.floor(left / 60) % 60}m${left % 60}s`;
  return without(value, shared).map((block) => decision(id, block, duration, `reefbell/${type}`));
}

/** Bouncers find the ban to end by its value alone. */
export function removalOf(value: string): BouncerDecision {
  return decision(0, value, '-1s', 'reefbell/removed');
}
