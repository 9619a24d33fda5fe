import type { Context } from '../../core/context.js';
import { refang } from '../../core/defang.js';
import type { Entry } from '../../core/entry.js';
import { typeInRemark } from '../documents/labels.js';
import { callsInnocent } from '../documents/report/marks.js';
import type { Format, Sample } from '../format.js';
import { linesOf } from '../input/lines.js';
import { Sections } from './sections.js';

/** What one line says: names or addresses, or why it says nothing that can be listed. */
export type Said = string[] | { skip: string };

/** The result of reading a line whose entries have details besides their values, such as a confidence. */
export interface Findings {
  findings: Omit<Entry, 'line'>[];
}

/** A way of writing one entry on a line. */
export interface Syntax {
  name: string;
  /** Returns undefined if the line is not in this syntax. */
  read(line: string): Said | Findings | undefined;
  /** Matches a file header that is enough to identify the format. */
  banner?: RegExp;
  /** Matches the lines that identify this syntax. Without it, any line that `read` accepts counts. */
  typical?: RegExp;
  /** Reads the other lines of a file that is mostly in this syntax. */
  fallback(line: string): Said;
}

/** Follows a list's comments for what they say about the entries under them. */
export interface Commentary {
  /** Called with each comment and blank line. */
  pass(comment: string): void;
  contextOf(value: string): Context | undefined;
}

const BARE_NAME = /^[a-z0-9_-]+(?:\.[a-z0-9_-]+)+$/;
const COMMENT = /^(?:[#!;]|\/\/(?![\w-]+\.\w)|```|sep=.$|\[adblock[^\]]*\]$|[-=*_~+,|\s]+$)/i;
const HIDING_RULE = /^#[@?$%]{0,2}#[^#\s]/;
/** A spreadsheet's failed formula, at the start of a row. */
const ERROR_CELL = /^#(?:N\/A|NAME\?|(?:REF|VALUE|NUM|NULL|DIV\/0)!)[,;\t|]/;

export function isComment(line: string): boolean {
  return line === '' || (COMMENT.test(line) && !HIDING_RULE.test(line) && !ERROR_CELL.test(line));
}

/** The sample's lines that are neither blank nor comments. */
export function contentOf(sample: Sample): string[] {
  return sample.lines.map((line) => line.trim()).filter((line) => !isComment(line));
}

export function withoutComment(line: string): string {
  return line.replace(/\s(?:[#;!]|\/\/).*/, '').trim();
}

/** The type and the doubt that a line's own remark, or the heading above the line, gives its entries. */
function remarksOn(line: string, { type, isCleared }: Sections): Pick<Entry, 'type' | 'doubt'> {
  // Nearly every line of a long list is one word, and has no remark to search.
  if (!/\s/.test(line) || isComment(line)) return { type, doubt: isCleared ? line : undefined };
  const isInnocent = isCleared || callsInnocent(/\s[#;!](.*)/.exec(line)?.[1] ?? '');
  return { type: typeInRemark(refang(line)) ?? type, doubt: isInnocent ? line : undefined };
}

function firstMatch(syntaxes: readonly Syntax[], line: string): Said | Findings | undefined {
  for (const syntax of syntaxes) {
    const said = syntax.read(line);
    if (said) return said;
  }
  return undefined;
}

/**
 * Reads a file in which each line stands alone. With `heedsRemarks`, a heading or a remark may give an entry its type
 * or send it to review.
 */
export async function* readLines(
  text: AsyncIterable<string>,
  read: (line: string) => Said | Findings,
  commentary?: Commentary,
  heedsRemarks: boolean = false,
): AsyncGenerator<Entry[]> {
  const sections = new Sections();
  let inBlockComment = false;
  for await (const { first, texts } of linesOf(text)) {
    const entries: Entry[] = [];
    for (const [index, raw] of texts.entries()) {
      const value = raw.trim();
      if (inBlockComment || /^\/\*\*?(?:\s|$)/.test(value)) {
        inBlockComment = !value.includes('*/');
        continue;
      }
      const line = first + index;
      const said = isComment(value) ? [] : read(value);
      if (commentary && isComment(value)) commentary.pass(value);
      const { type, doubt } = heedsRemarks ? remarksOn(value, sections) : {};
      if ('findings' in said) {
        for (const finding of said.findings)
          entries.push({ line, type, doubt, skip: sections.skipOf(finding.value), ...finding });
        continue;
      }
      if ('skip' in said || said.length === 0 || !value.includes('.')) sections.pass(value);
      if ('skip' in said) entries.push({ line, value, skip: said.skip });
      else {
        for (const found of said) {
          const skip = found.includes('.') ? sections.skipOf(found) : undefined;
          const context = commentary?.contextOf(found);
          if (skip) entries.push({ line, value: found, skip });
          else if (type || doubt) entries.push({ line, value: found, type, doubt });
          else entries.push(context ? { line, value: found, context } : { line, value: found });
        }
      }
    }
    yield entries;
  }
}

/** Makes a reader that tries each syntax in turn. Most lines are bare names, so those skip the search. */
export function inAnySyntax<Other>(
  syntaxes: readonly Syntax[],
  fallback: (line: string) => Other,
): (line: string) => Said | Findings | Other {
  return (line) => (BARE_NAME.test(line) ? [line] : (firstMatch(syntaxes, line) ?? fallback(line)));
}

/**
 * Makes a format for each syntax. A file is in that format if the syntax accepts at least a third of the lines that
 * aren't bare names.
 */
export function lineFormats(syntaxes: readonly Syntax[]): Format[] {
  return syntaxes.map((syntax) => ({
    name: syntax.name,
    unit: 'line',
    detect(sample: Sample): boolean {
      if (syntax.banner?.test(sample.text.slice(0, 2000))) return true;
      const lines = contentOf(sample).filter((line) => !BARE_NAME.test(line));
      return (
        lines.length > 0 &&
        lines.filter((line) => (syntax.typical ? syntax.typical.test(line) : syntax.read(line))).length * 3 >=
          lines.length
      );
    },
    read: (text) => readLines(text, inAnySyntax(syntaxes, syntax.fallback)),
  }));
}
