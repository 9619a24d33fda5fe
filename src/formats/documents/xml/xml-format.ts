import type { Entry } from '../../../core/entry.js';
import { Failure } from '../../../core/failure.js';
import type { Tlp } from '../../../core/tlp.js';
import type { Format } from '../../format.js';
import { runThrough } from '../../look-ahead.js';
import { marked } from '../../markings/fields.js';
import { statedInField } from '../../markings/statements.js';
import { strictestOf, tlpOfField } from '../../markings/words.js';

const DEEPEST = 200;
const LONGEST_TEXT: number = 2 ** 20;
/** The parser holds a tag, comment or CDATA section until it ends, and the tags around it are held too. */
const LARGEST_MARKUP: number = 16 * 2 ** 20;

/** An XML element that is being read. Its name lacks the namespace prefix, since prefixes differ from file to file. */
export interface XmlElement {
  name: string;
  attributes: Record<string, string>;
  text: string;
  /** Values that a dialect has taken from earlier children of this element, for use with later children. */
  facts: Record<string, string>;
}

export interface XmlDialect {
  name: string;
  /** Matches the start of a document in this dialect. */
  root: RegExp;
  /** Called as each element ends, with the elements around it, the outermost first. */
  entriesOf(element: XmlElement, parents: readonly XmlElement[]): Omit<Entry, 'line'>[];
}

/** Streams an XML document. The parser expands no entities but XML's own five, and fetches nothing. */
async function* walkXml(
  text: AsyncIterable<string>,
  onEnd: (element: XmlElement, parents: XmlElement[]) => void,
): AsyncGenerator<void> {
  const { Parser } = await import('htmlparser2');
  const open: XmlElement[] = [];
  /** For each open element, the size of its tag and of all the tags around it. */
  const tagSizes: number[] = [];
  let [written, settled] = [0, 0];
  const settle = (): void => {
    settled = parser.endIndex;
  };
  const parser: InstanceType<typeof Parser> = new Parser(
    {
      onopentag(name: string, attributes: Record<string, string>): void {
        if (open.push({ name: name.replace(/.*:/, ''), attributes, text: '', facts: {} }) > DEEPEST)
          throw new Failure(`The XML is nested more than ${DEEPEST} deep, which is the limit.`);
        tagSizes.push((tagSizes.at(-1) ?? 0) + parser.endIndex - settled);
        settle();
      },
      oncomment: settle,
      onprocessinginstruction: settle,
      ontext(piece: string): void {
        const element = open.at(-1);
        if (element && element.text.length < LONGEST_TEXT) element.text += piece;
        settle();
      },
      onclosetag(): void {
        const element = open.pop();
        tagSizes.pop();
        settle();
        if (element) onEnd(element, open);
      },
    },
    { xmlMode: true },
  );
  for await (const chunk of text) {
    parser.write(chunk);
    written += chunk.length;
    if (written - settled + (tagSizes.at(-1) ?? 0) > LARGEST_MARKUP)
      throw new Failure('An XML tag, comment or CDATA section is larger than 16 MB, which is the limit.');
    yield;
  }
  if (open.length > 0) throw new Failure('The XML is cut off; fetch the file again.');
}

/** A TLP marking may be anywhere in the document, and the strictest one applies to the whole document. */
async function markingOf(text: AsyncIterable<string>): Promise<Tlp | undefined> {
  let tlp: Tlp | undefined;
  await runThrough(
    walkXml(text, ({ name, attributes, text: own }) => {
      const colour = name === 'Marking_Structure' && attributes.color ? tlpOfField(attributes.color) : undefined;
      tlp = strictestOf([tlp, colour, ...statedInField(own)]);
    }),
  );
  return tlp;
}

export function xmlFormat(dialect: XmlDialect): Format {
  return {
    name: dialect.name,
    unit: 'record',
    detect: ({ text }) => /^\s*</.test(text) && dialect.root.test(text),
    async *read(text, _sample, _notes, reread): AsyncGenerator<Entry[]> {
      const tlp = await markingOf(await reread());
      const entries: Entry[] = [];
      let line = 0;
      const chunks = walkXml(text, (element, parents) => {
        for (const entry of dialect.entriesOf(element, parents)) entries.push({ ...entry, line: ++line });
      });
      for await (const _chunk of chunks) yield marked(entries.splice(0), tlp);
    },
  };
}
