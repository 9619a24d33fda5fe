import { isDefanged } from '../../../core/defang.js';
import { isWithin } from '../../../core/domain.js';
import type { Entry } from '../../../core/entry.js';
import { spelledHost } from '../../../core/normalise.js';
import type { Format, Sample } from '../../format.js';
import { linesOf } from '../../input/lines.js';
import { COLOUR_CODE } from '../../lists/plain.js';
import { candidatesIn } from './candidates.js';
import { judgeLine, type Setting } from './judge-line.js';
import { BULLET, Outline } from './outline.js';
import { Rows } from './rows.js';
import { hasMarkup, isMostlyNames, isText } from './survey.js';

const QUOTED = /^(?:\s{0,3}>)+ ?/;

/** Reads a text line by line, by what stands above and beside each name. */
class Reader {
  private readonly outline = new Outline();
  private readonly rows: Rows;
  private readonly style: Pick<Setting, 'defangs' | 'defangsNames' | 'isList'>;
  private previous = { text: '', isSentence: false };
  private inCode: boolean = false;

  constructor(sample: Sample, notes: Set<string>) {
    this.rows = new Rows({ notes, unit: 'line' });
    this.style = {
      defangs: sample.lines.some(isDefanged),
      defangsNames: /[a-z]\[\.\][a-z]/i.test(sample.text),
      isList: !sample.mailSites && isMostlyNames(sample),
    };
  }

  read(quoted: string, next: string, line: number): Entry[] {
    const raw = quoted.replace(QUOTED, '');
    const text = raw.trim();
    const { outline, previous } = this;
    this.previous = { text, isSentence: false };
    if (/^(?:```|~~~)/.test(text)) {
      this.inCode = !this.inCode;
      return [];
    }
    const row = this.rows.read(text, next.trim(), line, this.setting());
    if (row) return row;
    if (text === '' && !this.inCode) outline.gap();
    if (text === '') return [];

    const candidates = candidatesIn(text);
    const isSentence = !this.inCode && text.split(' ').length > 5 && /\p{Ll}$/u.test(text) && !BULLET.test(text);
    if (candidates.length === 0 || (!this.inCode && /^[#=]+ /.test(text) && !isDefanged(text))) {
      // A comment in a block of code is no heading of the text around it.
      const heads = outline.pass(
        this.inCode ? raw.replace(/^\s*#+ (.*?):?$/, '$1:') : raw,
        !/\p{L}/u.test(previous.text) || /^[-=]{3,}$/.test(next),
      );
      this.previous.isSentence = !heads && isSentence;
      return judgeLine(text, candidates, { marks: [], isProse: true }).map((finding) => ({ line, ...finding }));
    }
    outline.reach(raw);
    const isProse = previous.isSentence && !BULLET.test(text);
    // A sentence may run on past a name, and over the end of the line.
    this.previous.isSentence = isProse && / (?:\p{Ll}+|\p{L}+:)$/u.test(candidates.at(-1)?.after.slice(-40) ?? '');
    const [first] = candidates;
    if (first && isProse) first.before = `${previous.text} ${first.before}`;
    return judgeLine(text, candidates, { ...this.setting(), isProse }).map((finding) => ({ line, ...finding }));
  }

  end(): Entry[] {
    return this.rows.flush(this.setting());
  }

  private setting(): Setting {
    return { ...this.style, marks: this.outline.marks };
  }
}

/** Signatures and disclaimers name the sites of those who wrote and got a mail. */
function withoutOwnSites(entries: Entry[], sites: readonly string[] = []): Entry[] {
  if (sites.length === 0) return entries;
  const isOwn = ({ value }: Entry): boolean => sites.some((site) => isWithin(spelledHost(value) ?? '', site));
  return entries.map((entry) => (isOwn(entry) ? { ...entry, skip: "the sender's or a recipient's own site" } : entry));
}

/** Prose, Markdown, AsciiDoc, YAML and mail. */
export const report: Format = {
  name: 'report',
  unit: 'line',
  detect: isText,

  async *read(text: AsyncIterable<string>, sample: Sample, notes: Set<string>): AsyncGenerator<Entry[]> {
    const reader = new Reader(sample, notes);
    // One line behind, since a table's heading is known only by the rule under it.
    let held: string | undefined;
    let line = 0;
    for await (const { texts } of linesOf(text)) {
      const entries = texts.flatMap((coloured) => {
        const next = coloured.replace(COLOUR_CODE, '');
        const own = held;
        held = next;
        return own === undefined ? [] : reader.read(own, next, ++line);
      });
      yield withoutOwnSites(entries, sample.mailSites);
    }
    yield withoutOwnSites([...reader.read(held ?? '', '', ++line), ...reader.end()], sample.mailSites);
  },
};

/** Markup outweighs the look of the lines, which may be a table's or a hosts file's. */
export const markedUpReport: Format = { ...report, detect: hasMarkup };
