import { isDefanged } from '../../../core/defang.js';
import type { Entry } from '../../../core/entry.js';
import type { Format, Sample } from '../../format.js';
import { linesOf } from '../../input/lines.js';
import { COLOUR_CODE } from '../../lists/plain.js';
import { candidatesIn } from './candidates.js';
import { judgeLine, type Setting } from './judge-line.js';
import { BULLET, Outline } from './outline.js';
import { Rows } from './rows.js';
import { hasMarkup, isMostlyNames, isText } from './survey.js';

const BINARY = /[^\P{Cc}\t\f\u0080-\u009f]/u;
const QUOTED = /^(?:\s{0,3}>)+ ?/;

/** Reads a text line by line, and judges each name by the headings above it and the words beside it. */
class Reader {
  private readonly outline = new Outline();
  private readonly rows: Rows;
  private readonly style: Pick<Setting, 'defangs' | 'defangsNames' | 'isList'>;
  private previous = { text: '', isSentence: false };
  private inCode: boolean = false;

  constructor(
    private readonly sample: Sample,
    notes: Set<string>,
  ) {
    this.rows = new Rows({ notes, unit: 'line' });
    this.style = {
      defangs: sample.lines.some(isDefanged),
      defangsNames: /[a-z]\[\.\][a-z]/i.test(sample.text),
      isList: !sample.isDocument && isMostlyNames(sample),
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
    // Stray bytes can spell a defanged name by chance.
    if (BINARY.test(text)) return candidatesIn(text).map(({ value }) => ({ line, value, skip: 'in binary data' }));
    const row = this.rows.read(text, next.trim(), line, this.setting());
    if (row) return row;
    if (text === '' && !this.inCode) outline.gap();
    if (text === '') return [];

    const candidates = candidatesIn(text);
    const isSentence = !this.inCode && text.split(' ').length > 5 && /\p{Ll}$/u.test(text) && !BULLET.test(text);
    if (candidates.length === 0 || (!this.inCode && /^[#=]+ /.test(text) && !isDefanged(text))) {
      // In a code block, a line that starts with # is a comment, so it is treated as a lead-in and not a heading.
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
    const { marks, type, isAnnounced, hasThreatSection } = this.outline;
    // If the author defangs names, one that isn't defanged is probably from the page's footer, whatever the heading.
    const isUnannounced = this.sample.isDocument && (!isAnnounced || this.style.defangsNames);
    return { ...this.style, marks, type, isUnannounced, isList: this.style.isList && !hasThreatSection };
  }
}

/** Reads prose, Markdown, AsciiDoc and YAML, and the text of mail, web pages and PDFs. */
export const report: Format = {
  name: 'report',
  unit: 'line',
  detect: isText,

  async *read(text: AsyncIterable<string>, sample: Sample, notes: Set<string>): AsyncGenerator<Entry[]> {
    const reader = new Reader(sample, notes);
    // Reading stays one line behind, because a table's header is recognised only by the row of dashes under it.
    let held: string | undefined;
    let line = 0;
    for await (const { texts } of linesOf(text)) {
      const entries = texts.flatMap((coloured) => {
        const next = coloured.replace(COLOUR_CODE, '');
        const own = held;
        held = next;
        return own === undefined ? [] : reader.read(own, next, ++line);
      });
      yield entries;
    }
    yield [...reader.read(held ?? '', '', ++line), ...reader.end()];
  },
};

/** The same reader, tried earlier for files with markup, whose lines could be mistaken for a table or a hosts file. */
export const markedUpReport: Format = { ...report, detect: hasMarkup };
