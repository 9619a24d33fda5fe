import { getBOMEncoding, normalizeEncoding, TextDecoder } from '@exodus/bytes/encoding.js';
import type { Entry } from '../../core/entry.js';
import { Failure } from '../../core/failure.js';
import { normalise } from '../../core/normalise.js';
import { excerpt } from '../../core/text.js';
import { peek } from './peek.js';

const SAMPLE_SIZE = 4096;
/** Control characters, private ones and runs of NULs. Bad bytes don't count: text in another encoding is full of them. */
const ODD = /[^\P{Cc}\0\t\n\f\r\u0080-\u009f]|\p{Co}|\0(?=\0)/gu;

/** Whether the WHATWG Encoding Standard has this label. Its "replacement" labels are for encodings that it won't read. */
export function isEncoding(label: string): boolean {
  const name = normalizeEncoding(label);
  return name !== null && name !== 'replacement';
}

/** Text in the encoding that a byte-order mark gives, or else in `encoding`. Bad bytes become U+FFFD. */
export async function* decode(chunks: AsyncIterable<Buffer>, encoding: string = 'utf-8'): AsyncGenerator<string> {
  if (!isEncoding(encoding)) {
    throw new Failure(`There is no encoding "${excerpt(encoding)}"; give --encoding a name such as windows-1251.`);
  }
  const { head, all } = await peek(chunks, SAMPLE_SIZE);
  const start = Buffer.concat(head).subarray(0, SAMPLE_SIZE);
  // Node 20's own decoder reads windows-1252 as Latin-1.
  const decoder = new TextDecoder(getBOMEncoding(start) ?? encoding);
  if (isBinary(decoder.decode(start))) {
    throw new Failure(
      'This is a binary file, not a list; give a text file, and unpack any tar archive first. ' +
        'UTF-16 with no byte-order mark needs --encoding utf-16le or utf-16be, and UTF-32 must be saved as UTF-8.',
    );
  }
  for await (const chunk of all) {
    const text = decoder.decode(chunk, { stream: true });
    // Joined files carry a mark in the middle, and fixed-width exports leave NULs.
    yield text.includes('\ufeff') || text.includes('\0') ? text.replace(/[\ufeff\0]/g, '') : text;
  }
  // A name that is cut off inside a character must not pass for a shorter one.
  const rest = decoder.decode();
  if (rest) yield rest;
}

/** Says why, when bad bytes spoil a name. In a comment or a URL's path they cost nothing, and pass in silence. */
export async function* noteBadBytes(
  batches: AsyncIterable<Entry[]>,
  notes: Set<string>,
  encoding: string = 'UTF-8',
): AsyncGenerator<Entry[]> {
  const note = `Some names are not valid ${encoding}; give the file's encoding with --encoding, such as windows-1252.`;
  for await (const entries of batches) {
    if (entries.some(({ value }) => value.includes('\ufffd') && normalise(value).kind === 'rejected')) notes.add(note);
    yield entries;
  }
}

/** Some lone NULs are a scrap of UTF-16 pasted into text. Many are a whole file of it. */
function isBinary(sample: string): boolean {
  const exceeds = (pattern: RegExp, share: number): boolean =>
    (sample.match(pattern)?.length ?? 0) > Math.max(2, sample.length * share);
  return exceeds(ODD, 0.05) || exceeds(/\0/g, 0.2);
}
