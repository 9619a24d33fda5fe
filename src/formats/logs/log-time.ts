import { type Clock, DAY, SECOND } from '../../core/time.js';
import { parseDate } from '../readers/dates.js';

const MONTHS = 'JanFebMarAprMayJunJulAugSepOctNovDec';
const ISO = /\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)?/;
const EPOCH = /^\[(\d{10})\]/;
const BIND = /(\d\d)-([A-Z][a-z]{2})-(\d{4}) (\d\d):(\d\d):(\d\d)/;
const SYSLOG = /([A-Z][a-z]{2}) {1,2}(\d\d?) (\d\d):(\d\d):(\d\d)/;
/** Allows for a log in another time zone. */
const AHEAD: number = 2 * DAY;

/** Finds the time in what stands before a line's message. A time with no zone is the machine's, and no time is now. */
export function prefixClock(clock: Clock): (prefix: string) => number {
  let lastPrefix = '';
  let lastTime: number | undefined;
  return (prefix) => {
    if (prefix !== lastPrefix) {
      lastPrefix = prefix;
      lastTime = timeIn(prefix, clock());
    }
    return lastTime || clock();
  };
}

function timeIn(prefix: string, now: number): number | undefined {
  const epoch = EPOCH.exec(prefix);
  if (epoch) return Number(epoch[1]) * SECOND;
  const iso = ISO.exec(prefix);
  if (iso) return Date.parse(iso[0]);

  const [, day, month, year, ...clock] = BIND.exec(prefix) ?? [];
  if (month) return localTime(Number(year), month, [day, ...clock]).getTime();

  const [, name, ...rest] = SYSLOG.exec(prefix) ?? [];
  if (!name) return undefined;
  // No year is written, so it is the latest in which that moment has come.
  for (let guess = new Date(now).getFullYear() + 1, tries = 0; tries < 10; guess--, tries++) {
    const date = localTime(guess, name, rest);
    if (date.getTime() <= now + AHEAD && date.getDate() === Number(rest[0])) return date.getTime();
  }
  return undefined;
}

function localTime(year: number, month: string, dayAndClock: (string | undefined)[]): Date {
  const [day, hour, minute, second] = dayAndClock.map(Number);
  return new Date(year, MONTHS.indexOf(month) / 3, day, hour, minute, second);
}

/** A JSON log's time: ISO 8601, or seconds or milliseconds since 1970. */
export function fieldTime(value: unknown, clock: Clock): number {
  if (typeof value === 'number') return (value > 1e11 ? value : value * SECOND) || clock();
  return (typeof value === 'string' && (Date.parse(value) || parseDate(value))) || clock();
}
