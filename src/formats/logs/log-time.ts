import { momentOf } from '../../core/dates.js';
import { type Clock, DAY, SECOND } from '../../core/time.js';
import { stampOf } from '../documents/dates.js';

const MONTH = 'Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec';
const ISO = /(\d{4}[-/]\d\d[-/]\d\d)[T ](\d\d:\d\d):(\d\d)(?:[.,](\d+))?(?: ?(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)\b)?/;
/** Unbound's, and `journalctl -o short-unix`. */
const EPOCH = /^(?:\[(\d{10})\]|(\d{10})\.\d+ )/;
const BIND = new RegExp(String.raw`(\d\d-(?:${MONTH})-\d{4}) (\d\d:\d\d):(\d\d)`);
/** OpenWrt writes the year after the time, and some routers before it. */
const SYSLOG = new RegExp(String.raw`(${MONTH}) {1,2}(\d\d?) (?:(\d{4}) )?(\d\d:\d\d):(\d\d)(?: (20\d\d) )?`);
/** RFC 822's. */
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
  const [, day, clock = '', seconds, fraction, zone] = ISO.exec(prefix) ?? BIND.exec(prefix) ?? [];
  return day ? momentOf({ day, clock, seconds, fraction, zone }) : syslogTime(prefix, now);
}

function syslogTime(prefix: string, now: number): number | undefined {
  const [, month, date, yearBefore, clock = '', seconds, written = yearBefore] = SYSLOG.exec(prefix) ?? [];
  if (!month) return undefined;
  if (written) return momentOf({ day: `${month}-${date}-${written}`, clock, seconds });
  // No year is written, so it is the latest in which that moment has come.
  const latest = now + AHEAD;
  for (let year = new Date(latest).getFullYear(), tries = 0; tries < 10; year--, tries++) {
    const time = momentOf({ day: `${month}-${date}-${year}`, clock, seconds });
    if (time !== undefined && time <= latest) return time;
  }
  return undefined;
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
