import { compile, parse } from 'date-and-time';
import { DAY, SECOND } from './time.js';

/** A date in the pieces that it was written in. */
export interface Stamp {
  /** In one of `DAY_FORMATS`. */
  day: string;
  /** Hours and minutes, in one of `CLOCK_FORMATS`. */
  clock: string;
  seconds?: string;
  /** The digits after the seconds. */
  fraction?: string;
  /** `Z`, `UTC`, `GMT` or an offset. With none, the time is the machine's. */
  zone?: string;
}

/** None of these can be read two ways. */
const DAY_FORMATS: readonly string[] = ['YYYY-M-D', 'YYYY/M/D', 'YYYYMMDD', 'D-MMM-YYYY', 'MMM-D-YYYY'];
const CLOCK_FORMATS: readonly string[] = ['H:mm', 'h:mmA', 'H:mmA'];
const OFFSET_FORMATS: readonly string[] = ['ZZ', 'Z'];
const MOST_REMEMBERED = 10_000;

const readDay = reader(DAY_FORMATS);
const readClock = reader(CLOCK_FORMATS);
const readOffset = reader(OFFSET_FORMATS);

/** The moment that a stamp names, or nothing if there is none, as on 30 February. */
export function momentOf({ day, clock, seconds = '0', fraction = '', zone }: Stamp): number | undefined {
  // ISO 8601 has an end of the day and leap seconds, and the library has neither.
  const minute = clock === '24:00' && Number(seconds + fraction) === 0 ? DAY : readClock(clock);
  const written = readDay(day) + minute + Number(seconds) * SECOND;
  const time = zone ? written + shiftOf(zone) : asLocal(new Date(written));
  if (Number.isNaN(time) || Number(seconds) > 60) return undefined;
  return fraction ? time + Number(fraction.slice(0, 3).padEnd(3, '0')) : time;
}

function shiftOf(zone: string): number {
  if (zone[0] !== '+' && zone[0] !== '-') return 0;
  return readOffset(zone.length === 3 ? `${zone}00` : zone);
}

function asLocal(utc: Date): number {
  const day = [utc.getUTCFullYear(), utc.getUTCMonth(), utc.getUTCDate()] as const;
  return new Date(...day, utc.getUTCHours(), utc.getUTCMinutes(), utc.getUTCSeconds()).getTime();
}

/**
 * Reads by the first format that fits, counting from 1970 in UTC, or gives NaN.
 * The library takes longer than all the rest of a log line. Whole stamps seldom repeat, but their pieces do.
 */
function reader(formats: readonly string[]): (text: string) => number {
  const compiled = formats.map((format) => compile(format));
  const known = new Map<string, number>();
  return (text) => {
    let time = known.get(text);
    if (time !== undefined) return time;
    time = Number.NaN;
    for (const format of compiled) {
      time = parse(text, format, { timeZone: 'UTC', ignoreCase: true }).getTime();
      if (!Number.isNaN(time)) break;
    }
    if (known.size >= MOST_REMEMBERED) known.clear();
    known.set(text, time);
    return time;
  };
}
