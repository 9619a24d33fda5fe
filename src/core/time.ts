import { remember } from './collections.js';

/** Times are milliseconds since 1970 everywhere inside Reefbell. */
export type Clock = () => number;

export type Span = readonly [from: number, to: number];

export const SECOND: number = 1000;
export const MINUTE: number = 60 * SECOND;
export const HOUR: number = 60 * MINUTE;
export const DAY: number = 24 * HOUR;

/** The end date of something that lasts until it is taken away. */
export const NEVER: number = Date.UTC(9999, 0);

/** The end date of something that has ended, at a time that doesn't matter. */
export const LONG_AGO: number = 1;

export function floorTo(time: number, span: number): number {
  return Math.floor(time / span) * span;
}

const dayNames = new Map<number, string>();
const TWO_DIGITS: string[] = Array.from({ length: 60 }, (_, number) => `${number}`.padStart(2, '0'));

/** `toISOString` is slow, so it is called only once for each day, and the time of day is formatted here. */
export function isoTime(time: number): string {
  const day = floorTo(time, DAY);
  let dayName = dayNames.get(day);
  if (!dayName) {
    dayName = new Date(day).toISOString().slice(0, 11);
    remember(dayNames, day, dayName, 5000);
  }
  const [hours, minutes, seconds] = [(time - day) / HOUR, ((time - day) / MINUTE) % 60, ((time - day) / SECOND) % 60];
  return `${dayName}${TWO_DIGITS[Math.floor(hours)]}:${TWO_DIGITS[Math.floor(minutes)]}:${TWO_DIGITS[Math.floor(seconds)]}Z`;
}

export function isoTimeOrNull(time: number | null): string | null {
  return time === null || time >= NEVER ? null : isoTime(time);
}

const UNITS: Record<string, number> = { w: 7 * DAY, d: DAY, h: HOUR, m: MINUTE, s: SECOND };
const DURATION_PART = /(\d+(?:\.\d+)?) ?(w(?:eeks?)?|d(?:ays?)?|h(?:ours?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?) ?/g;
const LONGEST_DURATION: number = 36_500 * DAY;

/** Reads `90s`, `15m`, `1h30m`, `7 days` or `0`. */
export function parseDuration(text: string): number | undefined {
  if (text === '0') return 0;
  let total = 0;
  const rest = text.replace(DURATION_PART, (_, amount: string, unit: string) => {
    total += Number(amount) * (UNITS[unit.charAt(0)] ?? 0);
    return '';
  });
  return text !== '' && rest === '' && total <= LONGEST_DURATION ? Math.round(total) : undefined;
}

/** Rounds down to the largest unit that fits, up to days. */
export function formatDuration(duration: number): string {
  for (const [unit, size] of Object.entries(UNITS).slice(1)) {
    if (duration >= size) return `${Math.floor(duration / size)}${unit}`;
  }
  return '0s';
}
