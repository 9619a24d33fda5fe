import { parseDate } from '../../../core/dates.js';
import { isLink } from '../../context.js';
import { typeFromLabel } from '../labels.js';
import type { Column } from './column.js';

const COLOUR = /^(?:tlp\W{0,2})?(?:clear|white|green|amber(?:\W?strict)?|red)$/i;

/** Gives the other columns of a table with no header the headings that their cells suggest. */
export function withGuessedHeadings(readAs: readonly string[], columns: readonly Column[]): string[] {
  const headings = [...readAs];
  const free = (fits: (cell: string) => unknown, least: number): Column[] =>
    columns.filter((column) => !headings[column.place] && column.share(fits) >= least);
  function name(heading: string, fitting: readonly Column[]): void {
    for (const { place } of fitting) headings[place] = heading;
  }
  name('reference', free(isLink, 1));
  // A bare number could be an id, so a Unix time is not taken for a date here.
  name('first seen', free((cell) => /\D/.test(cell.replace('.', '')) && parseDate(cell, 'day first'), 0.8).slice(0, 1));
  name(
    'tlp',
    free((cell) => COLOUR.test(cell), 0.9),
  );
  // A user name can look like a threat label, so if there is a column of #tags, no other column gives the type.
  const tags = free((cell) => /^#\S/.test(cell), 0.9);
  name('tags', tags);
  name(
    'netmask',
    free((cell) => /^\/\d\d?$|^255\.\d+\.\d+\.\d+$/.test(cell), 1),
  );
  if (tags.length > 0) return headings;
  name(
    'threat type',
    free(typeFromLabel, 0.3).filter((column) => column.hostShare === 0),
  );
  name(
    'note',
    free((cell) => /\p{L} \p{L}|^\p{L}+$/u.test(cell), 0.5),
  );
  return headings;
}
