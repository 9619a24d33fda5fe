// Helpers for TAXII's conventions for paths, errors, media types and times.
import { parseTime } from '../../contract/check.js';
import { TAXII_TYPE } from '../../core/sharing.js';
import { floorTo, isoTime, SECOND } from '../../core/time.js';
import { Refusal } from './refusal.js';
import type { Answer } from './route.js';

const MICROSECONDS = 1_000_000;

export function isTaxiiPath(path: string): boolean {
  return /^\/taxii2(?:[/?]|$)/.test(path);
}

export function taxiiAnswer(value: object, headers: string[] = []): Answer {
  return { type: TAXII_TYPE, headers, body: JSON.stringify(value) };
}

export function taxiiError(refusal: Refusal): Answer {
  const { error, message, status } = refusal.body();
  return { ...taxiiAnswer({ title: error, description: message, http_status: `${status}` }, refusal.headers), status };
}

/** Checks the Accept header. Plain JSON is accepted too, because scripts often ask for it. */
export function requireTaxii21(accept: string = ''): void {
  const fits = /^(?:|\*\/\*|application\/(?:\*|json)|application\/taxii\+json(?!.*version="?(?!"?2\.1)))(?:;|$)/i;
  if (!accept.split(',').some((type) => fits.test(type.replaceAll(' ', ''))))
    throw new Refusal(406, `Only TAXII 2.1 is served; send "Accept: ${TAXII_TYPE}"`);
}

export function formatDateAdded(microseconds: number): string {
  const fraction = microseconds % MICROSECONDS;
  return `${isoTime((microseconds - fraction) / 1000).slice(0, -1)}.${`${fraction}`.padStart(6, '0')}Z`;
}

export function readDateAdded(text: string): number {
  // A plus sign that wasn't encoded arrives as a space.
  const time = parseTime(text.replace(/ (?=\d\d:?\d\d$)/, '+'));
  if (time === undefined) throw new Refusal(400, 'added_after must be a time such as 2026-12-25T09:15:02.000000Z');
  const [, fraction = ''] = /:\d\d[.,](\d{1,6})/.exec(text) ?? [];
  return Math.min(floorTo(time, SECOND) * 1000 + Number(fraction.padEnd(6, '0')), Number.MAX_SAFE_INTEGER);
}
