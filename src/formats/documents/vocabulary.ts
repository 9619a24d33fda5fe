// Reads a heading or a kind as a phrase. Only known words give it a meaning, so an unknown word never lists a name.
import { remember } from '../../core/collections.js';
import { words } from '../../core/text.js';

export type Thing = 'name' | 'address' | 'indicator';

export interface Phrase {
  /** What the phrase is about, by its last noun: "C2 domain" is about a name, and "domain age" is not. */
  thing: Thing | undefined;
  /**
   * `accused` means that a word calls the thing a threat, as in "phishing URL". `plain` means that no word describes
   * it, as in "URL". `cleared` means that it is called legitimate, a victim or not an indicator. `unknown` means that
   * other words describe it.
   */
  standing: 'accused' | 'plain' | 'cleared' | 'unknown';
}

function thingsOf(thing: Thing, nouns: string): [string, Thing][] {
  return words(nouns).flatMap((noun) => [noun, `${noun}s`, `${noun}es`].map((form): [string, Thing] => [form, thing]));
}

const THINGS = new Map([
  ...thingsOf('name', 'domain subdomain host hostname fqdn url uri site website'),
  ...thingsOf('address', 'ip ipv4 ipv6 ipaddress address addr'),
  ...thingsOf('indicator', 'ioc indicator observable'),
]);
/**
 * These nouns have other meanings too, so they mean a host only after a word that calls it a threat, as in "C2 server".
 */
const ACCUSED_THINGS = new Map(thingsOf('name', 'link server dns page endpoint infrastructure panel gate location'));
/** These words mean a threat's host even when they stand alone. */
const THREATS = /^(?:c2|c&c|cnc|lookalike|typosquat)s?$/;
const ACCUSING =
  /^(?:bad|evil|malicious|malware|phish(?:ing)?|smishing|threat|blocked|block|blacklist(?:ed)?|blocklist(?:ed)?|suspicious|c2|c&c|cnc|cc|ioc|indicator|fake|scam|fraud\w*|attacker|actor|adversary|payload|dropper|loader|stealer|botnet|exfil\w*|staging|distribution|delivery|lure|exploit|dga|typo(?:squat\w*)?|lookalike|compromised)$/;
/** Words that add nothing to what a phrase says of its thing. */
const FILLERS = new Set(
  words(`a an the s es name names value values list full defanged primary secondary network known new observed related
    associated resolved resolving compromise controlled port ports or and v4 v6 ipv`),
);
/** Matches where the main part of a phrase ends and a qualifier begins, as at "used" in "domains used for C2". */
const QUALIFIER = /[(:,]|\s[-–—]\s|\s(?:of|for|in|on|at|to|by|from|with|that|which|used|given|hosting|serving)\s/;
const CLEARED =
  /\b(?:legit(?:imate)?|benign|innocent|harmless|victims?|infected|affected|our|exclu(?:sions?|ded)|(?:allow|white) ?list\w*|false positives?|(?:not?|non) (?:\w+ ){0,2}(?:iocs?|indicators?|malicious|threats?|block\w*))\b/;

function spaced(text: string): string {
  return text
    .slice(0, 200)
    .replace(/(?<=[a-z]{2})(?=[A-Z])|(?<=\d|[A-Z]{2})(?=[A-Z][a-z]{2})/g, ' ')
    .toLowerCase()
    .replace(/command[ _-]*(?:and|&)?[ _-]*control/g, 'c2')
    .replaceAll('_', ' ');
}

/** The words of a heading or a key in lower case, however they are joined: `c2_domain`, `C2 Domain` or `c2Domain`. */
export function wordsOf(text: string): string[] {
  return spaced(text).match(/c&c|[\p{L}\d]+/gu) ?? [];
}

const phrases = new Map<string, Phrase>();

export function readPhrase(text: string): Phrase {
  let phrase = phrases.get(text);
  if (!phrase) {
    phrase = parsePhrase(text);
    remember(phrases, text.slice(0, 200), phrase, 1000);
  }
  return phrase;
}

function parsePhrase(text: string): Phrase {
  const [subject = '', ...qualifiers] = spaced(text).split(QUALIFIER);
  const meaningful = (part: string): string[] =>
    wordsOf(part).filter((word) => !FILLERS.has(word) && !/^\d+$/.test(word));
  const own = meaningful(subject);
  const noun = own.at(-1) ?? '';
  const before = own.slice(0, -1).filter((word) => !THINGS.has(word));
  const after = meaningful(qualifiers.join(' ')).filter((word) => !THINGS.has(word));
  // Only the word just before the noun counts, because a "malware report URL" belongs to a report, not to malware.
  const isAccused =
    THREATS.test(noun) || ACCUSING.test(before.at(-1) ?? '') || after.some((word) => THREATS.test(word));
  const isEither = /\/|\b(?:or|and)\b/.test(subject) && own.some((word) => THINGS.get(word) === 'name');
  const named = THREATS.test(noun) ? 'name' : (THINGS.get(noun) ?? (isAccused ? ACCUSED_THINGS.get(noun) : undefined));
  const thing = named && isEither ? 'name' : named;
  if (CLEARED.test(wordsOf(text).join(' ')) && !/compromised|hacked/i.test(text)) return { thing, standing: 'cleared' };
  if (isAccused || (before.length === 0 && after.length > 0 && after.every((word) => ACCUSING.test(word))))
    return { thing, standing: 'accused' };
  return { thing, standing: before.length + after.length === 0 ? 'plain' : 'unknown' };
}
