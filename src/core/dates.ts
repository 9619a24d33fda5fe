import { compile, parse } from 'date-and-time';
import { type Clock, DAY, floorTo, SECOND } from './time.js';

/** A date in the pieces that it was written in. */
export interface Stamp {
  /** In one of `DAY_FORMATS`. */
  day: string;
  /** Hours and minutes, in one of `CLOCK_FORMATS`. */
  clock: string;
  seconds?: string;
  /** The digits after the seconds. */
  fraction?: string;
  /** `Z`, `UTC`, `GMT` or an offset. Without a zone, the time is in the machine's local time. */
  zone?: string;
}

/** These formats are unambiguous: the day can't be mistaken for the month. */
const DAY_FORMATS: readonly string[] = ['YYYY-M-D', 'YYYY/M/D', 'YYYYMMDD', 'D-MMM-YYYY', 'MMM-D-YYYY'];
const CLOCK_FORMATS: readonly string[] = ['H:mm', 'h:mmA', 'H:mmA'];
const OFFSET_FORMATS: readonly string[] = ['ZZ', 'Z'];
const MOST_REMEMBERED = 10_000;

const readDay = reader(DAY_FORMATS);
const readClock = reader(CLOCK_FORMATS);
const readOffset = reader(OFFSET_FORMATS);

export type DayOrder = 'day first' | 'month first';

const LONGEST = 60;
const TIME =
  /(?:[T ]|, )(\d\d?:\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?([ap]m)? ?\(?(Z|UTC|GMT)?\)? ?([+-]\d\d(?::?\d\d)?)?( UTC)?$/i;
const YEAR_LAST = /^(\d\d?)([-/.])(\d\d?)[-/.](\d{4}|\d\d)$/;
const WEEKDAY = /^(?:[a-z]{3,9}, |(?:mon|tue|wed|thu|fri|sat|sun) )/i;
const LONG_MONTH = /([a-z]{3})[a-z]*\.?/i;
const SPREADSHEET_EPOCH = Date.UTC(1899, 11, 30);
/** Earlier dates are placeholders for "unknown", such as 0001-01-01 and 1970-01-01. */
const EARLIEST = Date.UTC(1985, 0);

const MONTH = 'Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec';
const ISO = /(\d{4}[-/]\d\d[-/]\d\d)[T ](\d\d:\d\d):(\d\d)(?:[.,](\d+))?(?: ?(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)\b)?/;
/** Matches the Unix time that Unbound and `journalctl -o short-unix` write. */
const EPOCH = /^(?:\[(\d{10})\]|(\d{10})\.\d+ )/;
const BIND = new RegExp(String.raw`(\d\d-(?:${MONTH})-\d{4}) (\d\d:\d\d):(\d\d)`);
/** OpenWrt writes the year after the time, and some routers before it. */
const SYSLOG = new RegExp(String.raw`(${MONTH}) {1,2}(\d\d?) (?:(\d{4}) )?(\d\d:\d\d):(\d\d)(?: (20\d\d) )?`);
/** The zone names of RFC 822. */
const ZONES: Readonly<Record<string, string>> = {
  UT: 'Z',
  EST: '-05',
  EDT: '-04',
  CST: '-06',
  CDT: '-05',
  MST: '-07',
  MDT: '-06',
  PST: '-08',
  PDT: '-07',
};
/** A log's time may be this far in the future, which allows for a log from another time zone. */
const AHEAD: number = 2 * DAY;

/** Reads the usual spellings of a date. With no zone it is UTC. 01/02/2024 needs `order`, and is never guessed. */
export function parseDate(text: string, order?: DayOrder): number | undefined {
  if (text.length > LONGEST) return undefined;
  const time = /^\d+(?:\.\d+)?$/.test(text) && text.length !== 8 ? fromNumber(Number(text)) : fromText(text, order);
  return time !== undefined && time >= EARLIEST ? Math.round(time / SECOND) * SECOND : undefined;
}

/** Tells the order of day and month from a date such as 25/01/2024, in which one number is above 12. */
export function dayOrderOf(text: string): DayOrder | undefined {
  const [, first, , second] = YEAR_LAST.exec(text.replace(TIME, '')) ?? [];
  return provenOrder(first, second);
}

/** Cuts a date into its pieces. A date without a time means midnight, which is in UTC if the date is in ISO 8601. */
function stampOf(text: string, order?: DayOrder): Stamp | undefined {
  if (text.length > LONGEST) return undefined;
  const time = TIME.exec(text);
  const day = dayOf(text.slice(0, time?.index), order);
  if (!day) return undefined;
  if (!time) return { day, clock: '0:00', zone: /^\d{4}-\d\d-\d\d$/.test(text) ? 'Z' : undefined };
  const [, clock = '', seconds, fraction, half, utc, offset, lastUtc] = time;
  // Some twelve-hour clocks start at 0.
  const hours = half ? clock.replace(/^00?:/, '12:') + half : clock;
  return { day, clock: hours, seconds, fraction, zone: offset ?? utc ?? lastUtc?.trim() };
}

function provenOrder(first: string | undefined, second: string | undefined): DayOrder | undefined {
  return Number(first) > 12 ? 'day first' : Number(second) > 12 ? 'month first' : undefined;
}

function fromNumber(number: number): number | undefined {
  if (number < 80_000) return SPREADSHEET_EPOCH + number * DAY;
  if (number < 1e10) return Math.floor(number) * SECOND;
  return number < 1e13 ? number : undefined;
}

function fromText(text: string, order: DayOrder | undefined): number | undefined {
  const stamp = stampOf(text, order);
  if (!stamp) return undefined;
  stamp.zone ??= 'Z';
  const time = momentOf(stamp);
  return time && floorTo(time, SECOND);
}

/** Evens out the punctuation and the order, which keeps the list of formats short. */
function dayOf(text: string, order: DayOrder | undefined): string | undefined {
  if (/^\d{4}[-/.\d]{4,6}$/.test(text)) return text.replace(/[/.]/g, '-');
  const [, first, separator, second, year] = YEAR_LAST.exec(text) ?? [];
  if (!year) {
    const day = text
      .replace(WEEKDAY, '')
      .replace(LONG_MONTH, '$1')
      .replace(/,?[ -]+/g, '-');
    return /^[-\w]{5,6}-\d{4}$/.test(day) ? day : undefined;
  }
  const known =
    provenOrder(first, second) ?? order ?? (separator === '.' || first === second ? 'day first' : undefined);
  return known && `${year.padStart(4, '20')}-${known === 'day first' ? `${second}-${first}` : `${first}-${second}`}`;
}

/**
 * Makes a function that reads the time from the prefix of a log line. A time without a zone is the machine's local
 * time, and a prefix without a time gives the current time.
 */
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
  const [, day, clock = '', seconds, fraction, zone] = ISO.exec(prefix) ?? BIND.exec(prefix) ?? [];
  return day ? momentOf({ day, clock, seconds, fraction, zone }) : syslogTime(prefix, now);
}

function syslogTime(prefix: string, now: number): number | undefined {
  const [, month, date, yearBefore, clock = '', seconds, written = yearBefore] = SYSLOG.exec(prefix) ?? [];
  if (!month) return undefined;
  if (written) return momentOf({ day: `${month}-${date}-${written}`, clock, seconds });
  // The line has no year, so take the latest year that doesn't put the time in the future.
  const latest = now + AHEAD;
  for (let year = new Date(latest).getFullYear(), tries = 0; tries < 10; year--, tries++) {
    const time = momentOf({ day: `${month}-${date}-${year}`, clock, seconds });
    if (time !== undefined && time <= latest) return time;
  }
  return undefined;
}

/**
 * Reads a date and time in the machine's own regional format. A day such as 01/02/2026 can be read two ways. A log is
 * recent, so the latest reading that isn't in the future is taken.
 */
export function regionalTime(text: string, now: number): number | undefined {
  const times = (['month first', 'day first'] as const).flatMap((order) => {
    const stamp = stampOf(text, order);
    return (stamp && momentOf(stamp)) ?? [];
  });
  return times.sort((a, b) => b - a).find((time) => time <= now + AHEAD) ?? times.at(-1);
}

/** A JSON log's time: a date as a list or a log line would spell it, or seconds or milliseconds since 1970. */
export function fieldTime(value: unknown, clock: Clock): number {
  const number = typeof value === 'number' || typeof value === 'string' ? Number(value) : 0;
  if (number) return number > 1e11 ? number : number * SECOND;
  if (typeof value !== 'string') return clock();
  const stamp = stampOf(value) ?? stampOf(plainSpelling(value));
  return (stamp ? momentOf(stamp) : timeIn(`${value} `, clock())) || clock();
}

/** Respells what `date`, mail and JavaScript write: the year after the time, a short year, or a zone's name. */
function plainSpelling(text: string): string {
  return text
    .replace(/ +/g, ' ')
    .replace(/ (\d\d:\d\d:\d\d(?: \S{1,9})?) (\d{4})$/, ' $2 $1')
    .replace(/^(\d\d?-[a-z]{3})-(\d\d)\b/i, '$1-20$2')
    .replace(/(?<=[+-]\d{4}) [(A-Z].*/, '')
    .replace(/(?<=(?:GMT|UTC)[+-])\d$/, '0$&')
    .replace(/(?<= )[A-Z]{2,3}$/, (name) => ZONES[name] ?? name);
}

/** The time that a stamp stands for, or undefined if there is no such time, as on 30 February. */
export function momentOf({ day, clock, seconds = '0', fraction = '', zone }: Stamp): number | undefined {
  // ISO 8601 allows 24:00 and leap seconds, but the date library supports neither.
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
 * Makes a parser that tries each format in turn, and returns milliseconds since 1970 in UTC, or NaN. Results are
 * cached, because the date library takes longer than all the other work on a log line. Whole timestamps seldom repeat,
 * but their days and minutes do.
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
