import type { Entry } from '../../../core/entry.js';
import { entriesFrom, type RecordContext } from '../fields.js';
import { type Layout, layoutFrom } from '../headings.js';
import { isHostKind, isKind } from '../kinds.js';
import { typeFromLabel } from '../labels.js';
import { readPhrase } from '../vocabulary.js';
import { candidatesIn } from './candidates.js';
import { judgeLine, type Setting } from './judge-line.js';
import { announcesIndicators, callsInnocent, type Mark, markOf } from './marks.js';

export const TABLE_RULE: RegExp = /^\|? ?:?-{2,}:? ?(?:\|[-:| ]*)$|^\| ?:?-{2,}[-: ]*$/;
const FENCE = /^\|={3,}$/;
const IMITATED = /(?:imitat|impersonat|spoof|mimic|masquerad|typosquat)\w*(?: as| of)?\W*$/i;
const OWN_CELL = -1;
/** Each name in a row is linked to each address in it. A row with more addresses than this gets no such links. */
const MOST_LINKED = 100;

/** Beside a column that is called a threat, a plain `hostname` may be a victim's, as in any other table. */
function markOfColumn(heading: string, place: number, layout: Layout<number>): Mark | undefined {
  if (layout.accused.includes(place)) return 'threat';
  if (layout.subject.length > 0 && !layout.subject.includes(place) && IMITATED.test(heading)) return 'doubtful';
  const mark = markOf(heading);
  const isPassedOver =
    mark === 'hosts' &&
    ![...layout.subject, ...layout.address].includes(place) &&
    readPhrase(heading).standing === 'plain';
  return isPassedOver ? 'doubtful' : mark;
}

/** Reads the tables of Markdown and AsciiDoc, in which a column's heading marks its cells. */
export class Rows {
  private header: { headings: string[]; marks: (Mark | undefined)[]; layout: Layout<number> } | undefined;
  private isFenced: boolean = false;
  /** The cells of an unfinished row, because AsciiDoc may put each cell on its own line. */
  private waiting: { line: number; cells: string[]; text: string } | undefined;

  constructor(private readonly context: RecordContext) {}

  /** Returns undefined for a line that is not part of a table. */
  read(text: string, next: string, line: number, setting: Setting): Entry[] | undefined {
    if (FENCE.test(text)) {
      const rest = this.flush(setting);
      this.isFenced = !this.isFenced;
      this.header = undefined;
      return rest;
    }
    if (TABLE_RULE.test(text)) return [];
    const heads = TABLE_RULE.test(next);
    if (!text.includes('|') || !(this.isFenced || this.header || heads || text.startsWith('|'))) {
      if (!this.isFenced) this.header = undefined;
      return this.isFenced && text === '' ? this.flush(setting) : undefined;
    }
    const cells = text
      .replace(/^[\d.+a-z^<>]{0,6}\||\|$/g, '')
      .split(/(?<!\\)\|/)
      .map((cell) => cell.trim());
    if ((heads || (this.isFenced && !this.header)) && candidatesIn(text).length === 0) {
      const layout = layoutFrom([...cells.entries()]);
      this.header = { headings: cells, marks: cells.map((cell, at) => markOfColumn(cell, at, layout)), layout };
      return [];
    }
    const row = this.waiting ?? { line, cells: [], text: '' };
    this.waiting = { line: row.line, cells: [...row.cells, ...cells], text: `${row.text} ${text}`.slice(0, 1000) };
    return this.isFenced && this.waiting.cells.length < (this.header?.marks.length ?? 0) ? [] : this.flush(setting);
  }

  flush(setting: Setting): Entry[] {
    const { line = 0, cells = [], text = '' } = this.waiting ?? {};
    this.waiting = undefined;
    const found = cells.map((cell) => (cell === '' ? [] : candidatesIn(cell)));
    const remarks = cells.filter((_, at) => found[at]?.length === 0);
    const kind = remarks.find(isKind);
    const ofRow = remarks.some(callsInnocent) ? 'innocent' : kind && (isHostKind(kind) ? 'hosts' : markOf(kind));
    const isKnown = (at: number): boolean => found[at]?.some((candidate) => candidate.kind !== 'address') ?? false;
    const hasNames = cells.some((_, at) => isKnown(at) && ['hosts', 'threat'].includes(this.header?.marks[at] ?? ''));
    const inRow = found.flat().flatMap((each) => (each.kind === 'address' ? [each.value] : []));
    const addresses = hasNames && inRow.length <= MOST_LINKED ? inRow : [];
    return found.flatMap((candidates, at) => {
      const heading = this.header?.marks[at];
      // In a table of package names, a link under "URL" that isn't defanged is the app's page in a store.
      const isStore =
        heading === 'hosts' &&
        this.header?.marks.includes('package') &&
        candidates.every((each) => each.kind === 'url' && !each.isDefanged);
      const column = isStore ? 'doubtful' : heading;
      // If the table has a column of indicators, the headings above the table don't apply to its unmarked columns.
      const isAside = !column && !ofRow && this.header?.marks.some((mark) => mark === 'hosts' || mark === 'threat');
      const marks = [ofRow, column, ...(isAside ? [] : setting.marks)].filter((mark): mark is Mark => Boolean(mark));
      const own = candidates.filter(({ value }) => !addresses.includes(value));
      const title = this.header?.headings[at] ?? '';
      const isUnannounced = setting.isUnannounced && !announcesIndicators(title) && !(kind && isHostKind(kind));
      return judgeLine(text, own, { ...setting, marks, isUnannounced, isProse: false, isList: false }).map(
        (finding): Entry => {
          const facts = this.factsOf(line, cells, finding.value);
          const type = facts.type ?? typeFromLabel(title) ?? finding.type;
          return { ...facts, ...finding, type, ...(addresses.length > 0 && { addresses }) };
        },
      );
    });
  }

  /** The row's dates, type, context and marking. */
  private factsOf(line: number, cells: string[], value: string): Omit<Entry, 'value'> {
    if (!this.header) return { line };
    const { layout: whole } = this.header;
    const anyValue = whole.anyValue.length > 0 ? [OWN_CELL] : [];
    const layout = { ...whole, subject: [OWN_CELL], anyValue, address: [], reverseName: [], mentions: [] };
    const textAt = (place: number): string => (place === OWN_CELL ? value : (cells[place] ?? ''));
    return entriesFrom(line, layout, textAt, this.context)[0] ?? { line };
  }
}
