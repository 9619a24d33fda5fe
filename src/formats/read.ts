import type { FileHandle } from 'node:fs/promises';
import { Readable } from 'node:stream';
import type { Reading } from '../core/entry.js';
import { Failure } from '../core/failure.js';
import { excerpt } from '../core/text.js';
import type { Format, Reread, Sample } from './format.js';
import { decode, noteBadBytes } from './input/decode.js';
import { LINE_END } from './input/lines.js';
import { isMail, readMail } from './input/mail.js';
import { peek } from './input/peek.js';
import { unpack } from './input/unpack.js';
import { contentOf } from './lists/line-list.js';
import { withBanners } from './markings/banners.js';
import { FORMAT_NAMES, FORMATS } from './registry.js';

const SAMPLE_SIZE = 128 * 1024;
const MARKUP = /^\s*(?:<!--[\s\S]{0,4000}?-->\s*)?<(?:!doctype|\?xml|\?php|[a-z][a-z0-9]*(?:\s+[a-z-]+=|\s*\/?>))/i;
const ERROR_TEXT =
  /^(?=[^.#{[",]*\s)[^.#{["]{0,80}\b(?:error|rate.?limit|not found|forbidden|unauthori[sz]ed|access denied|too many requests|unavailable|bad gateway)\b/i;
const PAGE = /^\s*<(?:!doctype html|html[\s>])/im;

const XML_INDICATORS: [RegExp, string][] = [
  [/<(?:ioc|OpenIOC)\s[^>]*(?:mandiant\.com|openioc\.org)/, 'an OpenIOC file'],
  [/<(?:\w+:)?STIX_Package\b/, 'a STIX 1 package'],
];

export interface ReadOptions extends Pick<Sample, 'path' | 'column' | 'columns' | 'isList'> {
  /** Found by content unless it is named. */
  format?: string;
  /** What its publisher is known to use. It is read so unless it is plainly in a format of another kind. */
  usualFormat?: string;
  /** UTF-8 unless it is named. A byte-order mark wins over both. */
  encoding?: string;
}

/** Opens a list or a document of any format and compression. */
export async function readList(
  file: FileHandle,
  { format: named, usualFormat, encoding, ...given }: ReadOptions = {},
): Promise<Reading> {
  const formatName = named ?? (given.column ? 'csv' : undefined);
  const start = await peek(decode(await unpack(file), encoding), SAMPLE_SIZE);
  const mail = !formatName && isMail(start.head[0] ?? '') ? await readMail(await unpack(file, true)) : undefined;
  const open: Reread = async () => (mail ? Readable.from([mail.text]) : decode(await unpack(file, true), encoding));
  const { head, all } = mail ? { head: [mail.text], all: await open() } : start;
  const sample: Sample = { ...sampleOf(head.join('')), ...given, mailSites: mail?.sites };
  const xml = /^\s*</.test(sample.text) && XML_INDICATORS.find(([pattern]) => pattern.test(sample.text));
  if (xml)
    throw new Failure(
      `This is ${xml[1]}, which Reefbell doesn't read; convert it to STIX 2.1 or MISP JSON, as MISP can.`,
    );
  if (sample.text.length < SAMPLE_SIZE && sample.text.trim() === '') throw new Failure('It is empty.');
  if (
    (MARKUP.test(sample.text) && !/\.(?:md|adoc)$/i.test(given.path ?? '')) ||
    PAGE.test(sample.lines.slice(0, 30).join('\n'))
  ) {
    throw new Failure("This is a web page or XML, not a list; use the list's raw address or download link.");
  }
  const [first = '', ...others] = contentOf(sample);
  if (!mail && others.length < 10 && ERROR_TEXT.test(first))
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
  // What the catalogue knows to be a list is never taken for a document.
  return FORMATS.find((candidate) => !(usual && candidate.name === 'report') && candidate.detect(sample));
}

function formatNamed(name: string): Format {
  const format = FORMATS.find((candidate) => candidate.name === name.toLowerCase().replace(/^tsv$/, 'csv'));
  if (format) return format;
  throw new Failure(`There is no format "${excerpt(name)}"; choose from ${FORMAT_NAMES}.`);
}

function sampleOf(start: string): Sample {
  const text = start.slice(0, SAMPLE_SIZE);
  const lines = text.split(LINE_END);
  return { text, lines: start.length >= SAMPLE_SIZE ? lines.slice(0, -1) : lines };
}
