import type { Entry } from '../../core/entry.js';
import { strictest, type Tlp } from '../../core/tlp.js';
import { isMarkingHeading } from '../documents/headings.js';
import { type Notebook, note } from '../notes.js';
import { statedInField } from './statements.js';
import { MARKING_HINT, nameOf, tlpOfField, UNKNOWN_MARKING } from './words.js';

const UNMARKED = /^(?:|none|null|n\/?a|-|false|unmarked|public)$/i;
const MARKING_WORD = /tlp|marking|traffic/i;

/** A quick test: `tlpOfJson` finds nothing in a JSON text that has no match. */
export const JSON_HINT: RegExp = new RegExp(
  String.raw`(?:tlp|marking|traffic.?light)[\w ().-]{0,30}"\s*:|${MARKING_HINT.source}`,
  'i',
);

/** Reads a cell of a TLP column, or the value of such a key. */
export function readMarking(text: string, line: number, notebook: Notebook): Tlp | undefined {
  if (UNMARKED.test(text)) return undefined;
  const tlp = tlpOfField(text);
  if (!tlp) note(notebook, 'Markings', text, line, `are unreadable, so they count as ${nameOf(UNKNOWN_MARKING)}`);
  return tlp ?? UNKNOWN_MARKING;
}

export function isMarkingKey(key: string): boolean {
  return MARKING_WORD.test(key) && isMarkingHeading(key);
}

/** The strictest marking at any depth of a JSON value: under a key for one, or stated in a tag or a text. */
export function tlpOfJson(
  value: unknown,
  line: number,
  notebook: Notebook,
  leavesOut: (key: string) => boolean = () => false,
): Tlp | undefined {
  let found: Tlp | undefined;
  // JSON lines have no limit on their depth, so this doesn't recurse.
  const waiting: unknown[] = [value];
  while (waiting.length > 0) {
    const part = waiting.pop();
    if (typeof part === 'string') for (const tlp of statedInField(part)) found = strictest(found, tlp);
    else if (Array.isArray(part)) for (const item of part) waiting.push(item);
    else if (typeof part === 'object' && part !== null) {
      for (const key of Object.keys(part)) {
        if (part === value && leavesOut(key)) continue;
        const inner: unknown = (part as Record<string, unknown>)[key];
        if (isMarkingKey(key)) found = strictest(found, readMarking(wordsIn(inner), line, notebook));
        else waiting.push(inner);
      }
    }
  }
  return found;
}

/** Collects the text of a marking, which may be a string, an array or an object. */
function wordsIn(value: unknown): string {
  const words: string[] = [];
  for (const waiting = [value]; waiting.length > 0; ) {
    const part = waiting.pop();
    if (typeof part === 'object') for (const inner of Object.values(part ?? {})) waiting.push(inner);
    else if (part !== undefined) words.push(String(part));
  }
  return words.join(' ').trim();
}

/** Gives entries the marking of the row, object or file that holds them, unless their own marking is stricter. */
export function marked(entries: Entry[], tlp: Tlp | undefined): Entry[] {
  if (tlp) for (const entry of entries) entry.tlp = strictest(entry.tlp, tlp);
  return entries;
}
