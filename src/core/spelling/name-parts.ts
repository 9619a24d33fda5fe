import { lineageOf, parentOf, registeredNameOf } from '../domain.js';
import { namesIn } from '../known/index.js';
import { DYNAMIC_DNS } from '../known/platforms.js';

const ALPHABET = 'abcdefghijklmnopqrstuvwxyz0123456789-';
/** The alphabet, and one more for "before the start". */
export const LETTERS: number = ALPHABET.length + 1;
export const LONGEST_LABEL: number = 63;
export const SHAPES: number = 6;
/** The model keeps each letter's surprise in one byte, in this many nats. */
export const COST_UNIT: number = 1 / 20;

const CODES = new Uint8Array(128).map((_, code) => ALPHABET.indexOf(String.fromCharCode(code)) + 1);
const FREE_SUFFIXES = new Set(namesIn(DYNAMIC_DNS));
const LABEL = /^(?!xn--)[a-z0-9][a-z0-9-]{0,62}$/;

export interface NameParts {
  name: string;
  label: string;
  suffix: string;
  /** It was asked for as it is, with no host in front. */
  isBare: boolean;
}

export function letterAt(label: string, index: number): number {
  return index < 0 ? 0 : (CODES[label.charCodeAt(index)] ?? 0);
}

/** Whether a label has digits, and whether it has no hyphen, one or more. */
export function shapeOf(label: string): number {
  const hyphens = Number(label.includes('-')) + Number(label.indexOf('-') !== label.lastIndexOf('-'));
  return 2 * hyphens + Number(/\d/.test(label));
}

/**
 * The part of a name that someone registered, as its one label and its suffix. Chromium's probes and reverse lookups
 * have none, and all the names under one search domain, blocklist or CDN have the same, so none of them makes a burst.
 */
export function splitName(asked: string): NameParts | undefined {
  const registered = asked.endsWith('.arpa') ? undefined : registeredNameOf(asked);
  if (!registered) return undefined;
  const name =
    (FREE_SUFFIXES.has(registered) && lineageOf(asked).find((host) => parentOf(host) === registered)) || registered;
  const [label = ''] = name.split('.', 1);
  return LABEL.test(label) ? { name, label, suffix: name.slice(label.length + 1), isBare: name === asked } : undefined;
}
