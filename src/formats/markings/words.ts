import { STIX_MARKINGS } from '../../core/sharing.js';
import { strictest, TLP_MARKINGS, type Tlp } from '../../core/tlp.js';

/** The standard forbids translating the colours, but national teams do. The Chatham House Rule extends RED. */
const GREEN = 'green|verde|vert|grün';
const AMBER = 'amber|ambre|[aá]mbar|orange|yellow|gelb';
const RED = String.raw`red|rouge|rojo|rosso|rot|ex\s?:\s?chr`;
const COLOUR = String.raw`clear|white|${GREEN}|(?:${AMBER})(?:[\s+_/\\(:–-]{0,4}strict)?|${RED}`;
const COLOURS: readonly [Tlp, RegExp][] = [
  ['amber+strict', /strict$/i],
  ['amber', new RegExp(`^(?:${AMBER})$`, 'i')],
  ['red', new RegExp(`^(?:${RED})$`, 'i')],
  ['green', new RegExp(`^(?:${GREEN})$`, 'i')],
];
const PROTOCOL = String.raw`(?:tlp|traffic[ _-]?light[ _-]?protocol)(?:[ _-]?(?:v?[12](?:\.0)?|level|marking|label|classification))?`;
/**
 * What may stand between "TLP" and its colour: punctuation, padding, an emoji or HTML. A dot or a slash may not,
 * because the text would then be a name or a path.
 */
const BETWEEN = String.raw`(?:[^a-z\d./<&\u00c0-\u1fff\u3040-\ud7ff]|<[^<>]{1,200}>|&#?\w{2,6};){0,60}`;
/** Matches text after a colour that makes it part of a longer word, or of a name such as `tlp-red.test`. */
const GOES_ON = String.raw`[a-z\d]|[\w-]{0,63}(?:\.|[[({](?:\.|dot)[\])}])[a-z\d]`;
const MARKING = new RegExp(String.raw`(?<![a-z\d])${PROTOCOL}${BETWEEN}(${COLOUR})(?!${GOES_ON})`, 'gi');
const BARE_COLOUR = new RegExp(`(?<![a-z])(?:${COLOUR})(?![a-z])`, 'gi');
const LINK = /(?::\/\/|\.\]?[a-z]{2,24}\/)[^\s,;|"<]*/gi;
const BADGE = /https:\/\/img\.shields\.io\/badge\/(tlp[^\s)"?.]{1,40})[^\s)"]*/gi;
const HTML = /<\/?[a-z][^<>]{0,200}>|&nbsp;/gi;
/** How many characters on each side of a marking are used to judge whether it is applied or only mentioned. */
const SURROUNDINGS = 200;

/** A marking where it stands in a text. */
export interface Spelling {
  tlp: Tlp;
  /** The text before the marking, going no further back than the previous marking. */
  before: string;
  after: string;
  followsMarking: boolean;
}

/** A quick test: a text with no match has no marking. */
export const MARKING_HINT: RegExp = new RegExp(`${PROTOCOL}${BETWEEN}(?:${COLOUR})(?!${GOES_ON})`, 'i');

/** Used for a marking that is present but unreadable. The entry is kept, but never shown to the public. */
export const UNKNOWN_MARKING: Tlp = 'amber+strict';

/** The ids of well-known marking definitions: STIX's for TLP 1.0, OASIS's for TLP 2.0, and OpenCTI's AMBER+STRICT. */
export const KNOWN_MARKINGS: ReadonlyMap<string, Tlp> = new Map<string, Tlp>([
  ...TLP_MARKINGS.map((tlp) => [STIX_MARKINGS[tlp], tlp] as const),
  ['marking-definition--94868c89-83c2-464b-929b-a1a8aa3c8487', 'clear'],
  ['marking-definition--bab4a63c-aed9-4cf5-a766-dfca5abac2bb', 'green'],
  ['marking-definition--55d920b0-5e8b-4f79-9ee9-91f868d9b421', 'amber'],
  ['marking-definition--e828b379-4e03-4974-9ac4-e53a884c97c1', 'red'],
  ['marking-definition--826578e1-40ad-459f-bc73-ede076f81f37', 'amber+strict'],
]);

function tlpOfColour(colour: string): Tlp {
  return COLOURS.find(([, pattern]) => pattern.test(colour))?.[0] ?? 'clear';
}

export function strictestOf(markings: Iterable<Tlp | undefined>): Tlp | undefined {
  let found: Tlp | undefined;
  for (const marking of markings) found = strictest(found, marking);
  return found;
}

function withoutLinks(text: string): string {
  return text
    .replace(BADGE, (_, label: string) => label.replace(/%2b/gi, '+').replace(/%\w\w/g, ' '))
    .replace(LINK, ' ');
}

/** Each marking that a text spells out, outside its names and links. */
export function spellingsIn(text: string): Spelling[] {
  const words = withoutLinks(text);
  let end = 0;
  const found: Spelling[] = [];
  // `matchAll` copies its pattern, which is slow when every row has a marking.
  for (let match = MARKING.exec(words); match; match = MARKING.exec(words)) {
    const { 0: whole, 1: colour = '', index } = match;
    const before = words.slice(Math.max(end, index - SURROUNDINGS), index).replace(HTML, '');
    const followsMarking = end > 0;
    end = index + whole.length;
    const after = words.slice(end, end + SURROUNDINGS).replace(HTML, '');
    found.push({ tlp: tlpOfColour(colour), before, after, followsMarking });
  }
  return found;
}

export function markingsIn(text: string): Tlp[] {
  return MARKING_HINT.test(text) ? [...new Set(spellingsIn(text).map(({ tlp }) => tlp))] : [];
}

/** How many words a text has beside its markings. */
export function wordsBeside(text: string): number {
  return (
    withoutLinks(text)
      .replace(MARKING, ' ')
      .replace(HTML, ' ')
      .match(/\p{L}{2,}/gu)?.length ?? 0
  );
}

export function isColour(text: string): boolean {
  return text.replace(BARE_COLOUR, '#').replace(/[^\p{L}\d#]/gu, '') === '#';
}

/** Whether these are all the colours, as a legend has them. */
export function areAllColours(markings: readonly Tlp[]): boolean {
  return (['clear', 'green', 'amber', 'red'] as const).every((colour) => markings.includes(colour));
}

/** The marking in a field that is meant for one, where a bare colour is enough. */
export function tlpOfField(text: string): Tlp | undefined {
  const colours = (text.match(BARE_COLOUR) ?? []).map(tlpOfColour);
  return strictestOf([KNOWN_MARKINGS.get(text), ...colours, ...markingsIn(text)]);
}

/** A tag in TLP's namespace restricts even when its colour is unknown, as MISP's `tlp:unclear` does. */
export function tlpOfTag(tag: string): Tlp | undefined {
  return /^\W{0,3}tlp\s*:/i.test(tag) ? (tlpOfField(tag) ?? UNKNOWN_MARKING) : strictestOf(markingsIn(tag));
}

export function nameOf(tlp: Tlp): string {
  return `TLP:${tlp.toUpperCase()}`;
}
