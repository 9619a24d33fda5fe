import type { ThreatType } from '../../src/client/index.js';

export const TYPES: ThreatType[] = ['phishing', 'malware', 'botnet', 'exploit', 'crawler'];
export const PERIODS = { '1h': 'hour', '6h': '6 hours', '24h': '24 hours', '7d': '7 days', '30d': '30 days' } as const;
export const UNLIMITED = 1_000_000_000;

export function isLimit(amount: number | null): amount is number {
  return amount !== null && amount !== UNLIMITED;
}

export function count(amount: number | null): string {
  return isLimit(amount) ? amount.toLocaleString('en-US') : 'unlimited';
}

export function counted(amount: number, noun: string): string {
  return `${count(amount)} ${noun}${amount === 1 ? '' : 's'}`;
}

export function capital(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

const UNITS: [Intl.RelativeTimeFormatUnit, number][] = [
  ['year', 31_536_000],
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
];
const relative = new Intl.RelativeTimeFormat('en');

export function fromNow(time: string): string {
  const seconds = (Date.parse(time) - Date.now()) / 1000;
  const [unit, size] = UNITS.find(([, length]) => Math.abs(seconds) >= length) ?? [];
  return unit && size ? relative.format(Math.round(seconds / size), unit) : 'just now';
}

const exact = new Intl.DateTimeFormat('en', {
  month: 'short',
  day: 'numeric',
  hour: '2-digit',
  minute: '2-digit',
  hourCycle: 'h23',
  timeZoneName: 'short',
});

/** Formats a time in the browser's time zone, so that the user can compare the time with a device's own logs. */
export function exactTime(time: string): string {
  return exact.format(new Date(time));
}

/** Returns the threat types as options for a select. If `none` is given, it labels a first option with no value. */
export function typeOptions(none?: string): Record<string, string> {
  return { ...(none && { '': none }), ...Object.fromEntries(TYPES.map((type) => [type, capital(type)])) };
}

/** Returns options for a select in which each value is also its own label. */
export function optionsOf(values: readonly string[]): Record<string, string> {
  return Object.fromEntries(values.map((value) => [value, value]));
}

export function matches(text: string, part: string = ''): boolean {
  return text.toLowerCase().includes(part.trim().toLowerCase());
}

export function deviceText({ address, name }: { address: string; name: string | null }): string {
  return name ? `${name} (${address})` : address;
}
