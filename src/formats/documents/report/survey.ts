// Decides whether a file is a prose document or a list.
import { isDefanged } from '../../../core/defang.js';
import type { Sample } from '../../format.js';
import { contentOf } from '../../lists/line-list.js';
import { LEAD, NAMED_RANGE } from '../../lists/plain.js';
import { shapeOf } from '../table/table-shape.js';
import { candidatesIn } from './candidates.js';
import { markOf } from './marks.js';
import { TABLE_RULE } from './rows.js';

const LINES_JUDGED = 400;
const SENTENCE = 6;
/** A file counts as a list if it has more than this many lone names for each line of other text. */
const RARE = 20;
/** Matches only ASCII, because some scripts write whole sentences without a space. */
const ONE_WORD = /^[!-~]+$/;

function survey(sample: Sample): Record<'lone' | 'labelled' | 'headings' | 'sentences' | 'others', number> {
  const counts = { lone: 0, labelled: 0, headings: 0, sentences: 0, others: 0 };
  for (const line of contentOf(sample).slice(0, LINES_JUDGED)) {
    const text = line
      .slice(0, 2000)
      .replace(/\s[#;!].*/, '')
      .replace(LEAD, '')
      .replace(NAMED_RANGE, '$1');
    const [first] = candidatesIn(text);
    const words = (first?.before ?? text).match(/\p{L}{2,}/gu)?.length ?? 0;
    if (first && ONE_WORD.test(text) && !/[:,;|>]/.test(first.before)) counts.lone++;
    else if (words >= SENTENCE && !ONE_WORD.test(text) && !/[,;\t].*[,;\t].*[,;\t]/.test(text)) counts.sentences++;
    else if (first) counts[words === 0 && !text.startsWith('>') ? 'lone' : 'labelled']++;
    else counts[text.endsWith(':') || (/\s/.test(text) && markOf(text)) ? 'headings' : 'others']++;
  }
  return counts;
}

export function isMostlyNames(sample: Sample): boolean {
  const { lone, labelled, sentences } = survey(sample);
  return lone > labelled + 2 * sentences && !sample.lines.some(isDefanged);
}

export function hasMarkup(sample: Sample): boolean {
  const { lines } = sample;
  const isRuled = lines.some((line) => TABLE_RULE.test(line.trim()));
  // A file that holds one table and nothing else is left to the table reader.
  if (
    isRuled &&
    lines.filter((line) => TABLE_RULE.test(line.trim()) || /^[^|]+$/.test(line)).length === 1 &&
    shapeOf(sample)?.isNamed
  )
    return false;
  if (isRuled || lines.some((line) => /^\|={3,}\s*$|^={1,5} +\p{L}[^=]*$/u.test(line))) return true;
  const headings = lines.filter((line) => /^#{1,6} /.test(line));
  const isMarkdown = lines.some((line) => /^(?:```|[-*] )/.test(line)) || /\.md$/i.test(sample.path ?? '');
  return (
    headings.length > 0 && isMarkdown && !contentOf(sample).some((line) => /^(?:0\.0\.0\.0 |\|\||payload:)/.test(line))
  );
}

export function isText(sample: Sample): boolean {
  const { lone, labelled, headings, sentences } = survey(sample);
  const text = labelled + headings + sentences;
  if (text === 0 || text * RARE < lone || lone + labelled + Number(sample.lines.some(isDefanged)) === 0) return false;
  const shape = shapeOf(sample);
  const lines = contentOf(sample);
  // A short letter has commas too, but unlike those in CSV, each is followed by a space.
  const hasProseCommas =
    shape?.separator === ',' &&
    !shape.isNamed &&
    !lines.some((line) => /,\S/.test(line)) &&
    (headings + sentences > 0 || lines.some((line) => /^\p{L}[\p{L} ]*,$/u.test(line)));
  if (shape && shape.width > 1 && !hasProseCommas && lines.length > 1 + headings + sentences) return false;
  return headings + sentences > 0 || labelled * 2 >= lone;
}
