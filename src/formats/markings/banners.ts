import type { Entry } from '../../core/entry.js';
import { narrows, strictest, type Tlp } from '../../core/tlp.js';
import type { Format, Reread, Sample } from '../format.js';
import { isHostLike } from '../lists/plain.js';
import { mentions } from '../look-ahead.js';
import { bannersAmong } from './legends.js';
import { LINE_HINT, type MarkedLine, markedLines } from './marked-lines.js';
import { nameOf, strictestOf } from './words.js';

/** A range of lines, from a TLP banner to the last banner that repeats the same marking. */
interface Part {
  tlp: Tlp;
  from: number;
  to: number;
}

/** If a file has more parts than this, its strictest marking applies to all of it. */
const MOST_PARTS = 10_000;
/** A banner with more other words than this may only be a sentence about TLP, so the user gets a note. */
const LONGEST_BANNER = 4;

/** Gives the entries of any line-based format the markings of its headings, comments and footers. */
export async function* withBanners(
  batches: AsyncIterable<Entry[]>,
  format: Format,
  sample: Sample,
  notes: Set<string>,
  reread: Reread,
): AsyncGenerator<Entry[]> {
  if (format.unit !== 'line' || !(await mentions(reread, LINE_HINT))) return yield* batches;
  const open = async (): Promise<AsyncGenerator<MarkedLine[]>> => markedLines(await reread(), format.name, sample);
  const { whole, parts } = await partsOf(bannersAmong(await open(), notes), notes);

  // Every row may have a marking, so the marked lines are read again beside the entries instead of being kept.
  const ahead = await open();
  let lines: MarkedLine[] | undefined = [];
  let index = 0;
  let part = 0;
  try {
    for await (const batch of batches) {
      const kept: Entry[] = [];
      for (const entry of batch) {
        while (lines && (lines[index]?.line ?? 0) < entry.line) {
          if (++index < lines.length) continue;
          lines = (await ahead.next()).value;
          index = 0;
        }
        const own = lines?.[index]?.line === entry.line ? lines[index] : undefined;
        if (own && !own.isEntry && (entry.skip || !isHostLike(entry.value))) continue;
        while ((parts[part]?.to ?? entry.line) < entry.line) part++;
        const around = parts[part];
        const banner = around && around.from <= entry.line ? around.tlp : whole;
        const tlp = own ? strictestOf([banner, ...own.stated]) : banner;
        if (tlp) entry.tlp = strictest(entry.tlp, tlp);
        kept.push(entry);
      }
      yield kept;
    }
  } finally {
    await ahead.return(undefined);
  }
}

/** The marking that a text's headings, comments and footers put on all of it. */
export async function bannerOf(format: Format, sample: Sample, reread: Reread): Promise<Tlp | undefined> {
  if (format.unit !== 'line' || !(await mentions(reread, LINE_HINT))) return undefined;
  const notes = new Set<string>();
  return (await partsOf(bannersAmong(markedLines(await reread(), format.name, sample), notes), notes)).whole;
}

/**
 * Decides which lines each TLP banner covers. A single banner could be a header, a footer or a section's title, so the
 * strictest one marks the whole file. Concatenated reports keep their own markings only if every report has its banner
 * both above and below it.
 */
async function partsOf(
  banners: AsyncIterable<MarkedLine>,
  notes: Set<string>,
): Promise<{ whole: Tlp | undefined; parts: Part[] }> {
  const parts: Part[] = [];
  let deciding: { tlp: Tlp; line: number; isSentence: boolean } | undefined;
  let mention: { tlp: Tlp; line: number } | undefined;
  for await (const { line, markings, stated, words } of banners) {
    const spelled = strictestOf([mention?.tlp, ...markings]);
    if (spelled && spelled !== mention?.tlp) mention = { tlp: spelled, line };
    const tlp = strictestOf(stated);
    if (!tlp) continue;
    const isSentence = words > LONGEST_BANNER || markings.length > 1;
    const isPlainer = tlp === deciding?.tlp && deciding.isSentence && !isSentence;
    if (isPlainer || strictest(deciding?.tlp, tlp) !== deciding?.tlp) deciding = { tlp, line, isSentence };
    const last = parts.at(-1);
    if (parts.length > MOST_PARTS) continue;
    if (last?.tlp === tlp) last.to = line;
    else parts.push({ tlp, from: line, to: line });
  }
  if (mention && narrows(mention.tlp) && mention.tlp !== deciding?.tlp) {
    const name = nameOf(mention.tlp);
    notes.add(
      `Line ${mention.line} only mentions ${name}. If that is the file's marking, put it on a line of its own.`,
    );
  }
  if (!deciding || !narrows(deciding.tlp)) return { whole: deciding?.tlp, parts: [] };

  const { tlp, line, isSentence } = deciding;
  const areEnclosed = parts.length <= MOST_PARTS && parts.every(({ from, to }) => to > from);
  const looser = parts.find((part) => part.tlp !== tlp);
  if (looser && !areEnclosed) {
    notes.add(
      `Line ${line} says ${nameOf(tlp)} and line ${looser.from} says ${nameOf(looser.tlp)}, so the stricter marks ` +
        'the whole file. If it is several reports, import each on its own.',
    );
  } else if (isSentence) {
    notes.add(`Line ${line} says ${nameOf(tlp)}, which was taken for the file's marking.`);
  }
  return { whole: tlp, parts: areEnclosed ? parts : [] };
}
