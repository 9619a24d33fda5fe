import { type HostParts, isPlatform } from '../host-parts.js';
import { isCommonplace } from '../spelling/host-words.js';
import { suffixChance, surpriseOf } from '../spelling/ordinary.js';

/**
 * The shape that a campaign's names share. In its text form, `*` stands for any characters and `#` for a run of digits.
 * `info-monex.*.cn` is a subdomain on any site under `.cn`. `smbc-*.*` is the start of a site's own label, under any suffix.
 */
export interface NamePattern {
  part: 'subdomain' | 'label';
  /** The characters that must be in that part. */
  fixed: string;
  isAtStart: boolean;
  isAtEnd: boolean;
  /** A suffix, or `*` for any. */
  suffix: string;
}

export const ANY_SUFFIX = '*';
export const SHORTEST_FIXED: number = 4;
/** The most patterns for each audience. A sensor accepts no more than this either. */
export const MOST_PATTERNS: number = 2000;

const SUBDOMAIN_FORM = /^(\*?)([a-z#._-]{4,63})(\*?)\.\*\.(\*|[a-z\d.-]{2,100})$/;
const LABEL_FORM = /^(\*?)([a-z#_-]{4,63})(\*?)\.(\*|[a-z\d.-]{2,100})$/;

const LEAST_RARITY = 10;

export function formatPattern({ part, fixed, isAtStart, isAtEnd, suffix }: NamePattern): string {
  return `${isAtStart ? '' : '*'}${fixed}${isAtEnd ? '' : '*'}${part === 'subdomain' ? '.*' : ''}.${suffix}`;
}

export function parsePattern(text: string): NamePattern | undefined {
  const part = text.includes('.*.') ? 'subdomain' : 'label';
  const [, before, fixed, after, suffix] = (part === 'subdomain' ? SUBDOMAIN_FORM : LABEL_FORM).exec(text) ?? [];
  return fixed && suffix ? { part, fixed, isAtStart: !before, isAtEnd: !after, suffix } : undefined;
}

export function maskDigits(text: string): string {
  return text.replace(/\d+/g, '#');
}

/** Replaces each run of digits with `#`, as patterns do. A punycode label is emptied, because its letters differ from what a reader sees. */
export function maskedParts({ subdomain, label, suffix }: HostParts): HostParts {
  return { subdomain: maskDigits(subdomain), label: label.startsWith('xn--') ? '' : maskDigits(label), suffix };
}

/** `host` must come from `maskedParts`. */
export function fitsPattern(host: HostParts, { part, fixed, isAtStart, isAtEnd, suffix }: NamePattern): boolean {
  if (suffix !== ANY_SUFFIX && suffix !== host.suffix) return false;
  const text = host[part];
  if (isAtStart) return isAtEnd ? text === fixed : text.startsWith(fixed);
  return isAtEnd ? text.endsWith(fixed) : text.includes(fixed);
}

/** Roughly how unlikely an innocent name is to fit a pattern, as the negative natural logarithm of that chance. */
export function rarityOf({ fixed, suffix }: NamePattern): number {
  // The result is scaled down, because the spelling model overrates long texts and digits. It knows no dots or `#`.
  const letters = 0.8 * surpriseOf(fixed.replace(/[#.]/g, '-'));
  return letters - (suffix === ANY_SUFFIX ? 0 : Math.log(suffixChance(suffix)));
}

export function isForTenants({ part, suffix }: NamePattern): boolean {
  return part === 'label' && isPlatform(suffix);
}

/** Whether a pattern could match ordinary browsing. The server learns no such pattern, and a sensor accepts none. */
export function isTooWide(pattern: NamePattern): boolean {
  const { part, fixed, suffix } = pattern;
  // Hexadecimal ids, which many cloud hosts have, fit any short mix of digits and the letters a to f.
  if (!/[a-z]{3}/.test(fixed) || !/[g-z]/.test(fixed) || rarityOf(pattern) < LEAST_RARITY) return true;
  const hasTwoWords = /[a-z]{3}[^a-z]+[a-z]{3}/.test(fixed);
  if (isForTenants(pattern) || (hasTwoWords && suffix !== ANY_SUFFIX)) return false;
  return isCommonplace(fixed, part === 'subdomain');
}
