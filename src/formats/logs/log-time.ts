import { type Clock, DAY, SECOND } from '../../core/time.js';
import { parseDate } from '../documents/dates.js';

const MONTHS = 'Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec'.split(' ');
const MONTH = MONTHS.join('|');
const ISO = /(\d{4})[-/](\d\d)[-/](\d\d)[T ](\d\d:\d\d:\d\d)(?:[.,](\d+))?(?: ?(Z|UTC|GMT)\b| ?([+-]\d\d):?(\d\d)?\b)?/;
/** Unbound's, and `journalctl -o short-unix`. */
const EPOCH = /^(?:\[(\d{10})\]|(\d{10})\.\d+ )/;
const BIND = new RegExp(String.raw`(\d\d)-(${MONTH})-(\d{4}) (\d\d):(\d\d):(\d\d)`);
/** OpenWrt writes the year after the time, and some routers before it. */
const SYSLOG = new RegExp(String.raw`(${MONTH}) {1,2}(\d\d?) (?:(\d{4}) )?(\d\d):(\d\d):(\d\d)(?: (20\d\d) )?`);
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
  if (epoch) return Number(epoch[1] ?? epoch[2]) * SECOND;
  const iso = ISO.exec(prefix);
  if (iso) {
    const [, year, month, day, clock, fraction = '0', utc, hours, minutes = '00'] = iso;
    return Date.parse(`${year}-${month}-${day}T${clock}.${fraction}${utc ? 'Z' : hours ? `${hours}:${minutes}` : ''}`);
  }

  const [, day, month, year, ...clock] = BIND.exec(prefix) ?? [];
  if (month) return localTime(Number(year), month, [day, ...clock]).getTime();

  const [, name, date, yearBefore, hour, minute, second, written = yearBefore] = SYSLOG.exec(prefix) ?? [];
  if (!name) return undefined;
  const rest = [date, hour, minute, second];
  if (written) return localTime(Number(written), name, rest).getTime();
  // No year is written, so it is the latest in which that moment has come.
  for (let guess = new Date(now).getFullYear() + 1, tries = 0; tries < 10; guess--, tries++) {
    const moment = localTime(guess, name, rest);
    if (moment.getTime() <= now + AHEAD && moment.getDate() === Number(date)) return moment.getTime();
  }
  return undefined;
}

function localTime(year: number, month: string, dayAndClock: (string | undefined)[]): Date {
  const [day, hour, minute, second] = dayAndClock.map(Number);
  return new Date(year, MONTHS.indexOf(month), day, hour, minute, second);
}

/** A JSON log's time: ISO 8601, or seconds or milliseconds since 1970. */
export function fieldTime(value: unknown, clock: Clock): number {
  const number = typeof value === 'number' || typeof value === 'string' ? Number(value) : 0;
  if (number) return number > 1e11 ? number : number * SECOND;
  return (typeof value === 'string' && (Date.parse(value) || parseDate(value))) || clock();
}
