import { lineageOf, parentOf, registeredNameOf } from '../domain.js';
import { namesIn } from '../known/index.js';
import { DYNAMIC_DNS } from '../known/platforms.js';

const ALPHABET = 'abcdefghijklmnopqrstuvwxyz0123456789-';
/** The size of the alphabet, plus one code that means "before the start of the label". */
export const LETTERS: number = ALPHABET.length + 1;
export const LONGEST_LABEL: number = 63;
export const SHAPES: number = 6;
/** The model stores each letter's cost (its negative log probability) in one byte, in units of this many nats. */
export const COST_UNIT: number = 1 / 20;

const CODES = new Uint8Array(128).map((_, code) => ALPHABET.indexOf(String.fromCharCode(code)) + 1);
const FREE_SUFFIXES = new Set(namesIn(DYNAMIC_DNS));
const LABEL = /^(?!xn--)[a-z0-9][a-z0-9-]{0,62}$/;

export interface NameParts {
  name: string;
  label: string;
  suffix: string;
  /** True if the registered name itself was asked for, with no host such as `www` in front. */
  isBare: boolean;
}

export function letterAt(label: string, index: number): number {
  return index < 0 ? 0 : (CODES[label.charCodeAt(index)] ?? 0);
}

/** Classifies a label by whether it has digits, and whether it has no hyphen, one or several. The result is 0 to 5. */
export function shapeOf(label: string): number {
  const hyphens = Number(label.includes('-')) + Number(label.indexOf('-') !== label.lastIndexOf('-'));
  return 2 * hyphens + Number(/\d/.test(label));
}

/**
 * Finds the registered part of a name, and splits it into label and suffix. Chromium's random probes and reverse
 * lookups have no such part, and all names under one search domain, DNSBL or CDN have the same one. None of those can
 * therefore look like a domain generator's burst of failures.
 */
export function splitName(asked: string): NameParts | undefined {
  const registered = asked.endsWith('.arpa') ? undefined : registeredNameOf(asked);
  if (!registered) return undefined;
  const name =
    (FREE_SUFFIXES.has(registered) && lineageOf(asked).find((host) => parentOf(host) === registered)) || registered;
  const [label = ''] = name.split('.', 1);
  return LABEL.test(label) ? { name, label, suffix: name.slice(label.length + 1), isBare: name === asked } : undefined;
}
