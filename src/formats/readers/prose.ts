import { isDefanged } from '../../core/defang.js';
import { words } from '../../core/text.js';
import type { Format, Sample } from './format.js';
import { contentOf, readLines, type Said } from '../lists/line-list.js';
import { isHostLike, unwrapped } from '../lists/plain.js';
import { REPORT_SECTIONS, Sections } from '../lists/sections.js';
import { shapeOf } from '../documents/table-shape.js';

const SPACED_DOT = / ?([[({]) ?(\.|dot) ?([\])}]) ?/gi;
const PATH_OF_LINK = /(https?:\/\/[\w.-]+)\/.*/;
const SENTENCE = 6;
/** Each name is looked for in its line again, which a huge line would make slow. */
const LONGEST_JUDGED = 5000;
/** What is said right after, or right before, a name that is only mentioned. */
const INNOCENT_AFTER =
  /^[`*]* ?(?:[(–—]|<?-+) ?(?:legitimate|benign|[\w /]{0,30}?,? ?(?:not (?:inherently )?|non-)malicious)\b/i;
const INNOCENT_BEFORE =
  /\b(?:legitimate(?: (?:web)?site| domain| service)?|impersonat(?:es|ing)|mimic(?:s|king)|spoofs|typosquats),? [(`*]*$/i;

function isCalledInnocent(word: string, line: string): boolean {
  if (/compromis|hacked|look.?alike|looking/i.test(line)) return false;
  const start = line.indexOf(word);
  const end = start + word.length;
  return (
    start >= 0 &&
    (INNOCENT_AFTER.test(line.slice(end, end + 200)) ||
      INNOCENT_BEFORE.test(line.slice(Math.max(0, start - 60), start)))
  );
}

function wordsOf(line: string): string[] {
  return words(line.replace(SPACED_DOT, '$1$2$3').replace(/`\+{1,2}|\+{1,2}`|[|"“”<>]|\]\((?=http)/g, ' '));
}

/** A report names innocent sites too: its author's, its sources, the victims. Only what is defanged is a threat. */
function readSentence(line: string): Said {
  const all = wordsOf(line);
  const defanged = all
    // A link to a page about a threat may have the defanged name in its path.
    .filter((word) => isDefanged(word.replace(PATH_OF_LINK, '$1')))
    .flatMap((word) => (word.includes('/') ? [word] : word.split(/[,;]/).filter(isDefanged)))
    .map((word) =>
      unwrapped(word.replace(/\*\*(?!p)|^[*_](?!\[)|[*_](?=[.,:)]{0,2}$)|['’]s$/g, '')).replace(
        /^[A-Za-z0-9]+[:=](?![/\d[])/,
        '',
      ),
    );
  const threats = line.length > LONGEST_JUDGED ? defanged : defanged.filter((word) => !isCalledInnocent(word, line));
  if (defanged.length > 0) return threats.length > 0 ? threats : { skip: 'marked as innocent' };
  const [word = '', ...others] = all.filter((text) => !/^[-*•]$/.test(text));
  return others.length === 0 && word.includes('.') && isHostLike(unwrapped(word))
    ? { skip: 'not defanged, in a report' }
    : [];
}

function isReport(sample: Sample): boolean {
  const lines = contentOf(sample);
  const defanged = lines.filter(isDefanged).length;
  const bare = lines.filter((line) => !isDefanged(line) && !/\s/.test(line) && isHostLike(line)).length;
  const lengths = lines.map(
    (line) => wordsOf(line.replace(/\s#.*/, '')).filter((word) => /^\p{L}+[.,:]?$/u.test(word)).length,
  );
  const sentences = lengths.filter((length) => length >= SENTENCE).length;
  if (defanged === 0 || (shapeOf(sample)?.width ?? 0) > 1) return false;
  return sentences > 0 ? sentences + defanged > bare : lengths.some(Boolean) && defanged >= 5 * bare;
}

/** Vendors' reports. */
export const prose: Format = {
  name: 'report',
  unit: 'line',
  detect: isReport,
  read: (text) => readLines(text, readSentence, new Sections(REPORT_SECTIONS)),
};
