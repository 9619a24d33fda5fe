import type { Tlp } from '../../core/tlp.js';
import { areAllColours, MARKING_HINT, type Spelling, spellingsIn } from './words.js';

/** Matches text that ends a sentence or a cell, or that sets a marking apart from the words around it. */
const BREAK = /[.!](?:\s|$)|[:;|\t\n()[\]]|\s[-–—/]+\s|\s{3}/;
const DECORATION = /[*_`"“”#]/g;

/** Matches words before a marking that negate it ("not"), put it in the past ("formerly") or suppose it ("if"). */
const DISOWNED =
  /\b(?:(?:not|n't) (?:contain|include|marked|classified)\w*(?: \w+)?|not|no|never(?: \w+)?|no longer(?: \w+){0,2}|(?:down|re|de)(?:graded|classified) from|(?:previously|formerly|originally|initially)(?: (?!now\b|but\b)\w+){0,4}|(?:if|when|whether)(?: \w+){1,4} (?:is|are)(?: marked)?(?: as)?|such as|what (?:is|does))\s*$/i;
/** Matches words after a marking that show it is being discussed, as in "TLP:RED means". */
const EXPLAINED = /^(?: [a-z]+){0,2} (?:means|stands for|denotes|indicates|was|were|had)\b/;
/**
 * Matches common English words. In other languages a mention can't be told from a marking, so it counts as a marking.
 */
const RUNNING = /\b(?:the|of|to|and|or|we|our|they|their|that|with|from|about|for|by|was|were|has|have)\b/i;
/** A line that ends like this goes on in the next. */
const UNFINISHED = /\b(?:an?|the|of|as|and|or|to|with|from|about|under|marked|labell?ed|several|some|its|their)\s*$/;

/** These match words before a marking that apply it to the document, as in "This report is TLP:AMBER". */
const DECLARED = [
  /\b(?:is|are|be|remains?|stays?|carries|(?:has|have) been|now)(?: (?!an? |the )\w+){0,2}\s*$/i,
  /(?:\b(?:as|under|per|consider\w*(?: \w+){1,2})|,)\s*$/i,
  /\b(?:this|these|following)(?: \w+){0,2}(?: (?:is|are|contains?|includes?|holds?|has|have|bears?|carr\w+)(?: \w+){0,3})?\s*$/i,
  /\b(?:this|these|following|below|above|attached|enclosed|herein|indicators|iocs)\b.*\b(?:as|under|at|per|marked|classified|labell?ed)(?: an?| the)?\s*$/i,
  /^\W*(?:please |strictly )?(?:(?:do not|don't|must|only|not for|for)\b|shar|distribut|releas|provid|issu|publish|mark|classif|label|handl|treat|restrict|limit|subject to|confidential)/i,
];
/** A sentence about sharing or handling applies its marking, unless it only speaks of "a TLP:RED report". */
const HANDLING = /\b(?:shar(?:e|ing)|(?:re)?distribut|recipient|disclos|handl|designat|embargo|restrict|limited)/i;
/** Matches words after a marking that apply it to the document, as in "TLP:AMBER applies". */
const APPLIED = /^(?: \w+){0,2} (?:appl(?:y|ies)|only|(?:do|must|may|should) not)\b/i;

function isStated({ before: lead, after: rest }: Spelling, lineBefore: string): boolean {
  if (lead === '' && rest === '') return true;
  const after = (rest.split(BREAK, 1)[0] ?? '').replace(DECORATION, '').trimEnd();
  const goesOn = /^,? \p{Ll}/u.test(after);
  const endsSentence = /^[*_`"”]*[.?]/.test(rest);
  const start = (goesOn || endsSentence) && UNFINISHED.test(lineBefore) ? `${lineBefore} ${lead}` : lead;
  const before = (start.split(BREAK).at(-1) ?? '').replace(DECORATION, '');

  if (DISOWNED.test(before)) return false;
  if (DECLARED.some((pattern) => pattern.test(before)) || APPLIED.test(after)) return true;
  if (!/\p{L}/u.test(before)) return !EXPLAINED.test(after);
  if (HANDLING.test(before + after) && !/\ban? $/.test(before)) return true;
  // A title may end in its marking. The text is taken for a sentence instead if it continues after the marking, ends in
  // a full stop, or has a word like "a" before the marking.
  const isInSentence = goesOn || (endsSentence ? /\p{Ll},? $/u.test(before) : / (?:an?|about|their) $/.test(before));
  return !isInSentence || !RUNNING.test(before + after);
}

/**
 * Returns the markings that apply to a text, leaving out those that it only mentions, as in "they leaked a TLP:RED
 * memo". Missing a marking would publish a secret, so a marking counts unless it is plainly only a mention.
 */
export function statedIn(text: string, lineBefore: string = ''): Tlp[] {
  if (!MARKING_HINT.test(text)) return [];
  const stated = new Set<Tlp>();
  let isLastStated = true;
  for (const spelling of spellingsIn(text)) {
    // In "TLP:AMBER or TLP:RED", what is said of the first is said of both.
    const isListed = spelling.followsMarking && /^\s*(?:,|\/|,? (?:or|and))\s*$/.test(spelling.before);
    if (!isListed) isLastStated = isStated(spelling, spelling.followsMarking ? '' : lineBefore.slice(-200));
    if (isLastStated) stated.add(spelling.tlp);
  }
  return [...stated];
}

/** Like `statedIn`, for a title or description. One that has all four colours is a legend, and marks nothing. */
export function statedInField(text: string): Tlp[] {
  const stated = statedIn(text);
  return areAllColours(stated) && /\s\w+\s/.test(text) ? [] : stated;
}
