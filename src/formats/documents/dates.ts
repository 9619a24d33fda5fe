import { momentOf, type Stamp } from '../../core/dates.js';
import { DAY, floorTo, SECOND } from '../../core/time.js';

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

/** Reads the usual spellings of a date. With no zone it is UTC. 01/02/2024 needs `order`, and is never guessed. */
export function parseDate(text: string, order?: DayOrder): number | undefined {
  if (text.length > LONGEST) return undefined;
  const time = /^\d+(?:\.\d+)?$/.test(text) && text.length !== 8 ? fromNumber(Number(text)) : fromText(text, order);
  return time !== undefined && time >= EARLIEST ? Math.round(time / SECOND) * SECOND : undefined;
}

/** The order that a date proves by having a day above 12. */
export function dayOrderOf(text: string): DayOrder | undefined {
  const [, first, , second] = YEAR_LAST.exec(text.replace(TIME, '')) ?? [];
  return provenOrder(first, second);
}

/** Cuts a date into its pieces. A day alone starts at midnight, which is UTC's in ISO 8601. */
export function stampOf(text: string, order?: DayOrder): Stamp | undefined {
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
