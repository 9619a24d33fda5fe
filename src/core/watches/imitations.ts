import { groupBy } from '../collections.js';
import { isWithin } from '../domain.js';
import { partsOfHost } from '../host-parts.js';
import { hasEnglishWord, isEnglishWord } from '../spelling/english.js';
import { isHostWord } from '../spelling/host-words.js';
import { surpriseOf } from '../spelling/ordinary.js';
import { inLatinLetters } from '../spelling/skeleton.js';
import { BrandIndex } from './brand-index.js';
import { type Spelling, spellingsOf } from './spellings.js';

export interface Imitation {
  watched: string;
  /** Why the name or URL matches, in words. */
  reason: string;
}

interface Brand {
  /** The label of the watched domains, without hyphens. */
  letters: string;
  /** How unlikely an innocent name is to have exactly these letters, and nearly these letters. Both are in nats: the negative natural logarithm of the chance. */
  rarity: number;
  nearRarity: number;
  /** Whether countless innocent sites use the brand's name for a host, as they do with `booking`. */
  isHostWord: boolean;
  /** Whether the brand is an English word too, as `apple` is. */
  isWord: boolean;
  watches: { watched: string; site: string; label: string }[];
}

/** A spelling counts when its rarity and its surroundings, less its penalty, come to this many nats. */
const ENOUGH = 14;
/** A spelling's score rises by these amounts if the spelling starts a word, if it ends a word, and if the name has a word such as "login". */
const BONUSES = { start: 3, end: 1.5, lure: 3 } as const;
/** The model of spelling underrates brands that read well. It also overrates odd letters, which a typo may have removed. */
const NATS_FOR_A_LETTER = { least: 2.4, most: 2.7 } as const;
const MOST_PENALTY = 7;
/** The exact spelling of a brand with this many letters counts even in the middle of a word. */
const LONG_BRAND = 6;
const LURES =
  /log+[io1l]+n|sign-?in|verif|secur|account|auth|sso|confirm|billing|refund|recover|unlock|wal+et|claim|reward|help|support|update|alert|deliver|parcel|track|online|bank|card|pay|service|official|extens/;
const LONGEST_PATH = 300;

/** Finds the watched domains that a name or a URL imitates. */
export class ImitationFinder {
  private readonly brands: Brand[];
  private readonly index: BrandIndex;

  constructor(domains: readonly string[]) {
    const watches = domains.flatMap((watched) => {
      const parts = partsOfHost(watched);
      return parts ? { watched, site: `${parts.label}.${parts.suffix}`, label: parts.label } : [];
    });
    this.brands = [...groupBy(watches, ({ label }) => readable(label).replaceAll('-', ''))].map(([letters, own]) => {
      const rarity = Math.max(surpriseOf(letters) - 1, NATS_FOR_A_LETTER.least * letters.length);
      const nearRarity = Math.min(rarity, NATS_FOR_A_LETTER.most * letters.length);
      return {
        letters,
        rarity,
        nearRarity,
        isHostWord: isHostWord(letters),
        isWord: isEnglishWord(letters),
        watches: own,
      };
    });
    this.index = new BrandIndex(this.brands.map(({ letters }) => letters));
  }

  /** A watched domain's own hosts are never among the results. */
  inName(name: string): Imitation[] {
    const shown = name.includes('xn--') ? name.split('.').map(readable).join('.') : name;
    const suspects = this.index.suspectsIn(shown.slice(0, shown.lastIndexOf('.')));
    if (suspects.length === 0) return [];
    const found = suspects.flatMap((place) => {
      const brand = this.brands[place] as Brand;
      const spellings = spellingsIn(shown, brand);
      return spellings.length > 0 ? { brand, spellings } : [];
    });
    const parts = found.length > 0 ? partsOfHost(name) : undefined;
    if (!parts) return [];
    // A platform's name is not its tenant's choice, so "shop.myshopify.com" is no imitation of Shopify.
    const labelEnd = shown.length - parts.suffix.split('.').map(readable).join('.').length - 1;
    const labelStart = shown.lastIndexOf('.', labelEnd - 1) + 1;
    return found.flatMap(({ brand, spellings }) =>
      brand.watches.flatMap(({ watched, site, label }) => {
        const isWhole = ({ start, end }: Spelling): boolean => start === labelStart && end === labelEnd;
        const isTelling = (own: Spelling): boolean =>
          !brand.isHostWord ||
          own.start === labelStart ||
          (shown[own.start - 1] === '-' && own.start > labelStart) ||
          spellsDomain(shown, own, site) ||
          hasLure(shown, own);
        const best = spellings.find((own) => own.end <= labelEnd && isTelling(own));
        if (!best || isWithin(name, site)) return [];
        const isDisguised = shown !== name && !name.includes(label);
        const place = best.end <= labelStart ? 'the subdomain' : isWhole(best) ? undefined : 'the name';
        return { watched, reason: reasonFor(shown.slice(best.start, best.end), label, best, isDisguised, place) };
      }),
    );
  }

  /** Looks only at a URL's path, where nothing but the exact spelling counts. */
  inPath(path: string): Imitation[] {
    const text = path
      .slice(0, LONGEST_PATH)
      .toLowerCase()
      .replace(/%[\da-f]{2}/g, '/');
    return this.index.suspectsIn(text).flatMap((place) => {
      const brand = this.brands[place] as Brand;
      const isThere = !brand.isHostWord && spellingsIn(text, brand).some(({ penalty }) => penalty === 0);
      return isThere
        ? brand.watches.map(({ watched, label }) => ({ watched, reason: `the brand "${label}" in the URL's path` }))
        : [];
    });
  }
}

/** Unicode's table of look-alikes spells every m as rn, which would hide the m's of a brand. */
function readable(label: string): string {
  return label.startsWith('xn--') ? inLatinLetters(label).replaceAll('rn', 'm') : label;
}

function isLetter(text: string, at: number): boolean {
  const code = text.charCodeAt(at);
  return code >= 97 && code <= 122;
}

/** The spellings that are unlikely to be chance, the closest first. */
function spellingsIn(text: string, brand: Brand): Spelling[] {
  const { letters, nearRarity } = brand;
  const budget = Math.max(2, Math.min(MOST_PENALTY, nearRarity + BONUSES.start + BONUSES.end + BONUSES.lure - ENOUGH));
  return spellingsOf(letters, text, budget)
    .filter((spelling) => isConvincing(text, spelling, brand))
    .sort((a, b) => a.penalty - b.penalty || b.start - a.start);
}

function isConvincing(text: string, spelling: Spelling, brand: Brand): boolean {
  const { letters, rarity, nearRarity } = brand;
  const { start, end, penalty, hasTypo } = spelling;
  const [startsWord, endsWord] = [!isLetter(text, start - 1), !isLetter(text, end)];
  if (startsWord && endsWord && !hasTypo && (penalty === 0 || letters.length > 3)) return true;
  if (penalty === 0 && letters.length >= LONG_BRAND) return true;
  const score =
    (penalty === 0 ? rarity : nearRarity - penalty) + (startsWord ? BONUSES.start : 0) + (endsWord ? BONUSES.end : 0);
  if (score < ENOUGH && (score + BONUSES.lure < ENOUGH || !hasLure(text, spelling))) return false;
  return !isAnotherWord(text, spelling, letters) && !isInPhrase(text, spelling, brand);
}

/**
 * Whether the spelling is part or all of an unrelated English word, such as "finance" for Binance or "purchase" for
 * Chase.
 */
function isAnotherWord(text: string, { start, end, hasTypo }: Spelling, letters: string): boolean {
  const isOther = (word: string): boolean =>
    word.length >= 5 && !(hasTypo ? word.includes(letters) : word.replace(/[ds]$/, '') === letters || word === letters);
  return hasEnglishWord(text, [start - 4, start], [hasTypo ? end - 1 : end, end + 3], isOther);
}

/** Whether a brand that is an English word is joined to another everyday word, as in "applejuice". */
function isInPhrase(text: string, spelling: Spelling, { isWord }: Brand): boolean {
  const { start, end } = spelling;
  const isPlain = (word: string): boolean => !isHostWord(word);
  return (
    isWord &&
    !hasLure(text, spelling) &&
    (hasEnglishWord(text, [end, end], [end + 4, end + 12], isPlain) ||
      hasEnglishWord(text, [start - 12, start - 4], [start, start], isPlain))
  );
}

/** Whether the rest of a name has one of the words with which phishing draws people in. */
function hasLure(text: string, { start, end }: Spelling): boolean {
  return LURES.test(`${text.slice(0, start)} ${text.slice(end).replace(/\.[a-z]+$/, '')}`);
}

/** Whether the brand is followed by its own suffix, as in `bank.com.evil.example` or `bank-com.example`. */
function spellsDomain(text: string, { end }: Spelling, site: string): boolean {
  const suffix = site.slice(site.indexOf('.')).replaceAll('.', '-');
  return text.replaceAll('.', '-').startsWith(`${suffix}-`, end);
}

function reasonFor(
  spelled: string,
  label: string,
  { penalty, hasTypo }: Spelling,
  isDisguised: boolean,
  place: string | undefined,
): string {
  const where = place ? ` in ${place}` : '';
  if (hasTypo && spelled !== label) return `the typo "${spelled}" for "${label}"${where}`;
  if (isDisguised) return `look-alike characters for "${label}"${where}`;
  if (penalty > 0 && spelled !== label) return `the look-alike characters "${spelled}" for "${label}"${where}`;
  return place ? `the brand "${label}"${where}` : `the brand "${label}" under another suffix`;
}
