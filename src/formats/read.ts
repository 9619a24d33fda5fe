import type { FileHandle } from 'node:fs/promises';
import type { Reading } from '../core/entry.js';
import { Failure } from '../core/failure.js';
import { excerpt } from '../core/text.js';
import { decode } from './input/decode.js';
import { LINE_END } from './input/lines.js';
import { peek } from './input/peek.js';
import { unpack } from './input/unpack.js';
import type { Format, Sample } from './readers/format.js';
import { contentOf } from './lists/line-list.js';
import { FORMAT_NAMES, FORMATS } from './registry.js';

const SAMPLE_SIZE = 128 * 1024;
const MARKUP = /^\s*(?:<!--[\s\S]{0,4000}?-->\s*)?<(?:!doctype|\?xml|\?php|[a-z][a-z0-9]*(?:\s+[a-z-]+=|\s*\/?>))/i;
const ERROR_TEXT =
  /^(?=[^.#{[",]*\s)[^.#{["]{0,80}\b(?:error|rate.?limit|not found|forbidden|unauthori[sz]ed|access denied|too many requests|unavailable|bad gateway)\b/i;
const PAGE = /^\s*<(?:!doctype html|html[\s>])/im;

/** Opens a list of any format, encoding and compression. The format is found by content unless it is named. */
export async function readList(file: FileHandle, formatName?: string): Promise<Reading> {
  const { head, all } = await peek(decode(await unpack(file)), SAMPLE_SIZE);
  const sample = sampleOf(head.join(''));
  if (sample.text.length < SAMPLE_SIZE && sample.text.trim() === '') throw new Failure('It is empty.');
  if (MARKUP.test(sample.text) || PAGE.test(sample.lines.slice(0, 30).join('\n'))) {
    throw new Failure("This is a web page or XML, not a list; use the list's raw address or download link.");
  }
  const [first = '', ...others] = contentOf(sample);
  if (others.length < 10 && ERROR_TEXT.test(first))
    throw new Failure(`This is an error message, not a list: "${excerpt(first)}".`);
  const format = formatName ? formatNamed(formatName) : FORMATS.find((candidate) => candidate.detect(sample));
  if (!format) throw new Error('the last format must take anything');
  const notes = new Set<string>();
  return { format: format.name, unit: format.unit, entries: format.read(all, sample, notes), notes };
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
