import type { Tlp } from '../../core/tlp.js';
import { isKind } from '../documents/kinds.js';
import { rowOf } from '../documents/table/cells.js';
import { type Shape, shapeOf } from '../documents/table/table-shape.js';
import type { Sample } from '../format.js';
import { linesOf } from '../input/lines.js';
import { isComment, withoutComment } from '../lists/line-list.js';
import { isHostLike, unwrapped } from '../lists/plain.js';
import { statedIn } from './statements.js';
import { isColour, MARKING_HINT, markingsIn, tlpOfField, wordsBeside } from './words.js';

/** A line that spells out a marking. */
export interface MarkedLine {
  line: number;
  markings: Tlp[];
  /** The markings that the line applies, as opposed to those that it only mentions. */
  stated: Tlp[];
  /** True if the line holds an entry. Its marking then applies only to that entry. */
  isEntry: boolean;
  /** The number of words on the line apart from the markings. */
  words: number;
  /** Whether anything like a name stands between this line and the previous marked line. */
  followsNames: boolean;
}

const HEADING = /tlp(?<![\w.-]tlp)(?: level)?[*:" ]{0,60}(?:[|,;\t]|$)/im;
const CELL_END = /[|,;\t]/;
const RULE = /^[-=:| ]*$/;

/** A quick test: a text with no match has no marked line. */
export const LINE_HINT: RegExp = new RegExp(`${MARKING_HINT.source}|${HEADING.source}`, 'im');

const DOTTED = /\w[[({]?(?:\.|\bdot\b)[\])}]?\w|:[\da-f]*:/i;
const HASH = /^[0-9a-f]{32,}$/i;
/** After a name, more words than this make a sentence, which may be about the whole text. */
const LONGEST_REMARK = 3;

export async function* markedLines(
  text: AsyncIterable<string>,
  format: string,
  sample: Sample,
): AsyncGenerator<MarkedLine[]> {
  const shape = format === 'csv' ? shapeOf(sample) : undefined;
  let followsNames = false;
  let previous = '';
  for await (const { first, texts } of linesOf(text)) {
    const found: MarkedLine[] = [];
    for (const [index, raw] of texts.entries()) {
      const value = raw.trim();
      // The JSON reader finds a record's marking, and knows better what it covers.
      const isJson = format === 'jsonl' && /^[{"]/.test(value);
      const headed = colourUnder(previous, value);
      const markings = isJson ? [] : headed ? [headed] : markingsIn(value);
      const lineBefore = previous;
      if (!RULE.test(value)) previous = value;
      if (markings.length === 0) {
        followsNames ||= !isComment(value) && DOTTED.test(value);
        continue;
      }
      const line = first + index;
      const cells = shape && rowOf(raw, shape.separator);
      const isEntry = shape ? line > shape.headerLine && isRow(raw, cells ?? [], shape) : isListed(value, format);
      const pieces = (isEntry && cells) || [value];
      const stated = headed ? markings : pieces.flatMap((piece) => statedIn(piece, isEntry ? '' : lineBefore));
      found.push({ line, markings, stated, isEntry, words: isEntry ? 0 : wordsBeside(value), followsNames });
      followsNames = isEntry;
    }
    yield found;
  }
}

/**
 * Reads the colour on the line below a "TLP" heading. The heading may have a line to itself, or head a column in a
 * table of facts about the report.
 */
function colourUnder(above: string, text: string): Tlp | undefined {
  if (!HEADING.test(above)) return undefined;
  const cells = text.split(CELL_END).map((cell) => cell.trim());
  const cell = cells[above.split(CELL_END).findIndex((heading) => HEADING.test(heading))] ?? '';
  const isData = cells.some((other) => isSubject(unwrapped(other)) || isKind(other));
  return isColour(cell) && !isData ? tlpOfField(cell) : undefined;
}

function isSubject(text: string): boolean {
  return HASH.test(text) || (DOTTED.test(text) && !text.includes('@') && isHostLike(unwrapped(text)));
}

function isRow(text: string, cells: string[], { separator, layout }: Shape): boolean {
  if (isComment(text.trim()) && !text.startsWith(separator)) return false;
  if (cells.filter(Boolean).length < 2) return false;
  const lead = cells.findIndex(Boolean);
  const place = cells.findIndex((cell) => MARKING_HINT.test(cell));
  const isInColumn = [...layout.tlp, ...layout.label, ...layout.tags].includes(place);
  if (place === lead && !isInColumn) return false;
  return (
    (isInColumn && place !== lead && (cells.filter(Boolean).length > 2 || DOTTED.test(cells[lead] ?? ''))) ||
    layout.kind.some((kind) => isKind(cells[kind] ?? '')) ||
    cells.some(isSubject)
  );
}

function isListed(text: string, format: string): boolean {
  if (isComment(text)) return false;
  const rule = withoutComment(text);
  const [first = '', ...rest] = rule.replace(/^[-*•]\s+/, '').split(/[\s,;]+/);
  if (isSubject(first)) return wordsBeside(rest.filter((word) => !DOTTED.test(word)).join(' ')) <= LONGEST_REMARK;
  // A blocker's rule with the marking in a comment after it is an entry too.
  return /^(?:adblock|dnsmasq|unbound|rpz|rules)$/.test(format) && /[|="/,]/.test(rule) && isRule(rule);
}

function isRule(text: string): boolean {
  return DOTTED.test(text) && !MARKING_HINT.test(text) && !text.includes('://');
}
