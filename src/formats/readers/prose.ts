import { isDefanged } from '../../core/defang.js';
import { words } from '../../core/text.js';
import type { Format, Sample } from './format.js';
import { contentOf, readLines, type Said } from './line-list.js';
import { isHostLike, unwrapped } from './plain.js';
import { shapeOf } from './table-shape.js';

const SPACED_DOT = / ?([[({]) ?(\.|dot) ?([\])}]) ?/gi;
const SENTENCE = 6;

function wordsOf(line: string): string[] {
  return words(line.replace(SPACED_DOT, '$1$2$3').replace(/[|"“”<>]|\]\((?=http)/g, ' '));
}

/** A report names innocent sites too: its author's, its sources, the victims. Only what is defanged is a threat. */
function readSentence(line: string): Said {
  const all = wordsOf(line);
  const defanged = all
    .filter(isDefanged)
    .flatMap((word) => (word.includes('/') ? [word] : word.split(/[,;]/).filter(isDefanged)))
    .map((word) =>
      unwrapped(word.replace(/\*\*(?!p)|^[*_](?!\[)|[*_](?=[.,:)]{0,2}$)|['’]s$/g, '')).replace(
        /^[A-Za-z0-9]+[:=](?![/\d[])/,
        '',
      ),
    );
  if (defanged.length > 0) return defanged;
  return all.length === 1 && line.includes('.') && isHostLike(unwrapped(line))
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
  read: (text) => readLines(text, readSentence),
};
