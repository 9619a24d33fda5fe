import { Readable } from 'node:stream';
import { isWithin } from '../../core/domain.js';
import type { Entry, Reading } from '../../core/entry.js';
import { Failure } from '../../core/failure.js';
import { spelledHost } from '../../core/normalise.js';
import { excerpt } from '../../core/text.js';
import type { Tlp } from '../../core/tlp.js';
import { strictest } from '../../core/tlp.js';
import { innermostLink } from '../../core/unwrap.js';
import { typeFromLabel } from '../documents/labels.js';
import { announcesIndicators, markOf } from '../documents/report/marks.js';
import { report } from '../documents/report/report.js';
import { NoSuchColumn } from '../documents/table/declared.js';
import { table } from '../documents/table/table.js';
import { shapeOf } from '../documents/table/table-shape.js';
import type { Format, Reread, Sample } from '../format.js';
import { sampleOf } from '../format.js';
import { bannerOf, withBanners } from '../markings/banners.js';
import { marked } from '../markings/fields.js';
import { FORMATS } from '../registry.js';
import type { Contents, DocumentKind, Part } from './part.js';

const PLAIN_FORMATS: readonly string[] = ['domains', 'urls', 'defanged', 'wildcard', 'report'];

type PartOptions = Pick<Sample, 'column'>;

/** Reads the text of a document. Its names go to review unless the document marks them as indicators. */
export function readParts(kind: DocumentKind, contents: Contents, options: PartOptions): Reading {
  const notes = new Set(contents.notes);
  return { format: kind, unit: 'line', entries: entriesOf(contents, options, notes), notes };
}

async function* entriesOf(
  { parts: all, ownSites }: Contents,
  options: PartOptions,
  notes: Set<string>,
): AsyncGenerator<Entry[]> {
  const parts = all.filter(({ text }) => text.trim() !== '');
  // A marking on a mail or a cover sheet holds for the attachments and the other sheets too.
  let tlp: Tlp | undefined;
  for (const part of parts)
    if (part.kind !== 'links')
      tlp = strictest(tlp, await bannerOf(formatOf(part, {}), sampleFor(part, {}), rereadOf(part)));
  const sheets = options.column ? parts.filter((part) => hasColumn(part, options)) : [];
  if (options.column && sheets.length === 0)
    throw new Failure(`No sheet or attached table has a column "${excerpt(options.column)}".`);
  const isOwn = ({ value }: Entry): boolean =>
    ownSites.some((site) => isWithin(spelledHost(innermostLink(value)) ?? '', site));
  let isReport = false;
  for (const part of options.column ? sheets : parts) {
    // A page's links come right after its text. If the text had entries to list, the links are taken for references.
    const batches: Entry[][] | AsyncIterable<Entry[]> =
      part.kind === 'links' ? [linkEntries(part, isReport)] : partEntries(part, options, notes);
    isReport = false;
    for await (const entries of batches) {
      for (const entry of entries)
        if (!entry.skip && isOwn(entry)) entry.skip = "the sender's or a recipient's own site";
      isReport ||= part.kind === 'prose' && entries.some(({ skip, doubt }) => !skip && !doubt);
      yield marked(entries, tlp);
    }
  }
}

function linkEntries({ text }: Part, areReferences: boolean): Entry[] {
  return text.split('\n').map((value, at) => ({
    line: at + 1,
    value,
    ...(areReferences ? { skip: 'a reference' } : { doubt: `a link to ${value}` }),
  }));
}

function sampleFor({ text }: Part, { column }: PartOptions): Sample {
  return { ...sampleOf(text), column, isDocument: true };
}

function rereadOf({ text }: Part): Reread {
  return async () => Readable.from([text]);
}

function hasColumn(part: Part, options: PartOptions): boolean {
  try {
    return part.kind === 'file' && shapeOf(sampleFor(part, options)) !== undefined;
  } catch (error) {
    if (error instanceof NoSuchColumn) return false;
    throw error;
  }
}

/**
 * Picks a part's format. Plain lists and tables with no header don't say that they hold threats, so they are read by
 * the report reader, which sends unmarked names to review.
 */
function formatOf(part: Part, options: PartOptions): Format {
  if (part.kind !== 'file') return report;
  if (options.column) return table;
  const sample = sampleFor(part, options);
  const format = FORMATS.find((candidate) => candidate.detect(sample)) ?? report;
  if (format.name === 'csv') return shapeOf(sample)?.headerLine ? table : report;
  return PLAIN_FORMATS.includes(format.name) ? report : format;
}

async function* partEntries(part: Part, options: PartOptions, notes: Set<string>): AsyncGenerator<Entry[]> {
  const name = part.kind === 'file' ? (part.name ?? '').replace(/\.\w+$/, '') : '';
  const format = formatOf(part, options);
  // The name of a sheet or an attachment counts as a heading for everything in it.
  const isCleared = !options.column && ['innocent', 'doubtful', 'reference'].includes(markOf(name) ?? '');
  const sample = { ...sampleFor(part, options), isDocument: !announcesIndicators(name) };
  const reread = rereadOf(part);
  try {
    for await (const entries of withBanners(
      format.read(await reread(), sample, notes, reread),
      format,
      sample,
      notes,
      reread,
    )) {
      for (const entry of entries) {
        entry.type ??= typeFromLabel(name);
        if (isCleared) entry.doubt = `${entry.value} (under "${name}")`;
      }
      yield entries;
    }
  } catch (error) {
    if (error instanceof Failure && part.name) error.message = `In "${excerpt(part.name)}": ${error.message}`;
    throw error;
  }
}
