import { DAY, MINUTE, SECOND } from '../../core/time.js';

export type DayOrder = 'day first' | 'month first';

const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');
const TIME =
  /(?:[T ]|, )(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?([ap]m)? ?\(?(?:Z|UTC|GMT)?\)? ?(?:([+-])(\d\d):?(\d\d)?)?(?: UTC)?$/i;
const YEAR_FIRST = /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)$|^(\d{4})(\d\d)(\d\d)$/;
const YEAR_LAST = /^(\d\d?)([-/.])(\d\d?)[-/.](\d{4}|\d\d)$/;
const NAMED_MONTH = /^(?:[a-z]{3,9}, )?(?:(\d\d?)[ -]([a-z]{3})[a-z]*\.?|([a-z]{3})[a-z]*\.? (\d\d?),?)[ -](\d{4})$/i;
const SPREADSHEET_EPOCH = Date.UTC(1899, 11, 30);
/** Earlier dates are placeholders for "unknown", such as 0001-01-01 and 1970-01-01. */
const EARLIEST = Date.UTC(1985, 0);

/** Reads the usual spellings of a date. With no zone it is UTC. 01/02/2024 needs `order`, and is never guessed. */
export function parseDate(text: string, order?: DayOrder): number | undefined {
  if (text.length > 60) return undefined;
  const time = /^\d+(?:\.\d+)?$/.test(text) && text.length !== 8 ? fromNumber(Number(text)) : fromText(text, order);
  return time !== undefined && time >= EARLIEST ? Math.round(time / SECOND) * SECOND : undefined;
}

/** The order that a date proves by having a day above 12. */
export function dayOrderOf(text: string): DayOrder | undefined {
  const [, first, , second] = YEAR_LAST.exec(text.replace(TIME, '')) ?? [];
  return Number(first) > 12 ? 'day first' : Number(second) > 12 ? 'month first' : undefined;
}

function fromNumber(number: number): number | undefined {
  if (number < 80_000) return SPREADSHEET_EPOCH + number * DAY;
  if (number < 1e10) return Math.floor(number) * SECOND;
  return number < 1e13 ? number : undefined;
}

function fromText(text: string, order: DayOrder | undefined): number | undefined {
  const clock = TIME.exec(text);
  const [year = Number.NaN, month = 0, day = 0] = dayOf(clock ? text.slice(0, clock.index) : text, order) ?? [];
  const midnight = Date.UTC(year < 100 ? 2000 + year : year, month - 1, day);
  if (new Date(midnight).getUTCDate() !== day || month < 1 || month > 12) return undefined;
  if (!clock) return midnight;

  const [, hours, minutes, seconds = 0, half, sign, zoneHours = 0, zoneMinutes = 0] = clock;
  const hour = half ? (Number(hours) % 12) + (half.toLowerCase() === 'pm' ? 12 : 0) : Number(hours);
  const zone = (sign === '-' ? -1 : 1) * (Number(zoneHours) * 60 + Number(zoneMinutes));
  return midnight + (hour * 60 + Number(minutes) - zone) * MINUTE + Number(seconds) * SECOND;
}

function dayOf(text: string, order: DayOrder | undefined): number[] | undefined {
  const yearFirst = YEAR_FIRST.exec(text);
  if (yearFirst) return yearFirst.slice(1).filter(Boolean).map(Number);

  const named = NAMED_MONTH.exec(text);
  if (named) {
    const month = MONTHS.indexOf((named[2] ?? named[3] ?? '').toLowerCase()) + 1;
    return [Number(named[5]), month, Number(named[1] ?? named[4])];
  }

  const [, first, separator, second, year] = YEAR_LAST.exec(text) ?? [];
  const known = dayOrderOf(text) ?? order ?? (separator === '.' || first === second ? 'day first' : undefined);
  if (!year || !known) return undefined;
  return (known === 'day first' ? [year, second, first] : [year, first, second]).map(Number);
}
