import type { FileHandle } from 'node:fs/promises';
import type { Reading } from '../core/entry.js';
import { Failure } from '../core/failure.js';
import { excerpt } from '../core/text.js';
import { openIoc } from './documents/xml/openioc.js';
import { stix1 } from './documents/xml/stix1.js';
import type { Format, Reread, Sample } from './format.js';
import { SAMPLE_SIZE, sampleOf } from './format.js';
import { decode, noteBadBytes } from './input/decode.js';
import { chunksOf } from './input/file.js';
import { peek } from './input/peek.js';
import { unpack } from './input/unpack.js';
import { isWorkbook } from './input/zip.js';
import { contentOf } from './lists/line-list.js';
import { RATED_FORMATS } from './lists/rated.js';
import { withBanners } from './markings/banners.js';
import { FORMAT_NAMES, FORMATS } from './registry.js';
import { convertApart } from './rich/convert-apart.js';
import { documentKindOf, isMarkup } from './rich/kind.js';
import type { DocumentKind } from './rich/part.js';
import { DOCUMENT_NAMES, LARGEST_DOCUMENT } from './rich/part.js';
import { readParts } from './rich/read-parts.js';

const ERROR_TEXT =
  /^(?=[^.#{[",]*\s)[^.#{["]{0,80}\b(?:error|rate.?limit|not found|forbidden|unauthori[sz]ed|access denied|too many requests|unavailable|bad gateway)\b/i;

export interface ReadOptions extends Pick<Sample, 'path' | 'column' | 'columns' | 'isList'> {
  /** The format's name. Without it, the format is detected from the content. */
  format?: string;
  /** The format that the publisher is known to use. It is tried first, and detection runs only if it doesn't fit. */
  usualFormat?: string;
  /** The default is UTF-8. A byte-order mark overrides both the default and this option. */
  encoding?: string;
}

/** Opens a list or a document of any format and compression. */
export async function readList(
  file: FileHandle,
  { format: named, usualFormat, encoding, ...given }: ReadOptions = {},
): Promise<Reading> {
  const formatName = named ?? (given.column ? 'csv' : undefined);
  const readDocument = async (kind: DocumentKind, chunks: AsyncIterable<Buffer>): Promise<Reading> =>
    readParts(kind, await convertApart({ kind, bytes: await wholeDocument(chunks), encoding }), given);
  if (!given.isList && (await isWorkbook(file))) return readDocument('xlsx', chunksOf(file));
  const { head, all } = await peek(decode(await unpack(file), encoding), SAMPLE_SIZE);
  const open: Reread = async () => decode(await unpack(file, true), encoding);
  const sample: Sample = { ...sampleOf(head.join('')), ...given };
  if (sample.text.length < SAMPLE_SIZE && sample.text.trim() === '') throw new Failure('It is empty.');
  const isXmlFormat = [openIoc, stix1].some((format) => format.detect(sample));
  const kind = isXmlFormat ? undefined : documentKindOf(sample.text, given.path);
  // A page in place of a feed is a sign-in page or an error, and reading it would empty the feed.
  if (kind && !given.isList) return readDocument(kind, await unpack(file, true));
  if (kind || (!isXmlFormat && isMarkup(sample.text, given.path))) {
    const what = kind ? `a ${DOCUMENT_NAMES[kind]}` : 'a web page, or XML other than OpenIOC and STIX 1';
    throw new Failure(`This is ${what}, not a list; use the list's raw address or download link.`);
  }
  const [first = '', ...others] = contentOf(sample);
  if (others.length < 10 && ERROR_TEXT.test(first))
    throw new Failure(`This is an error message, not a list: "${excerpt(first)}".`);
  const format = formatName ? formatNamed(formatName) : detect(sample, usualFormat);
  if (!format) throw new Error('the last format must take anything');
  const notes = new Set<string>();
  const entries = noteBadBytes(
    withBanners(format.read(all, sample, notes, open), format, sample, notes, open),
    notes,
    encoding,
  );
  return { format: format.name, unit: format.unit, entries, notes };
}

function detect(sample: Sample, usualFormat: string | undefined): Format | undefined {
  const usual = usualFormat ? formatNamed(usualFormat) : undefined;
  if (usual?.name !== 'domains' && usual?.detect(sample)) return usual;
  // A feed that the catalogue knows to be a list is never read as a prose report.
  return FORMATS.find((candidate) => !(usual && candidate.name === 'report') && candidate.detect(sample));
}

function formatNamed(name: string): Format {
  const format = [...FORMATS, ...RATED_FORMATS].find(
    (candidate) => candidate.name === name.toLowerCase().replace(/^tsv$/, 'csv'),
  );
  if (format) return format;
  throw new Failure(`There is no format "${excerpt(name)}"; choose from ${FORMAT_NAMES}.`);
}

async function wholeDocument(chunks: AsyncIterable<Buffer>): Promise<Buffer> {
  const { head } = await peek(chunks, LARGEST_DOCUMENT + 1);
  const bytes = Buffer.concat(head);
  if (bytes.length <= LARGEST_DOCUMENT) return bytes;
  throw new Failure('A mail, web page, PDF or workbook may be 50 MB at most; save its text or its table to a file.');
}
