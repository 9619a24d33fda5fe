import { getBOMEncoding, normalizeEncoding, TextDecoder } from '@exodus/bytes/encoding.js';
import type { Entry } from '../../core/entry.js';
import { Failure } from '../../core/failure.js';
import { normalise } from '../../core/normalise.js';
import { excerpt } from '../../core/text.js';
import { peek } from './peek.js';

const LONGEST_MARK = 3;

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
  const { head, all } = await peek(chunks, LONGEST_MARK);
  // Node 20's own decoder reads windows-1252 as Latin-1.
  const decoder = new TextDecoder(getBOMEncoding(Buffer.concat(head, LONGEST_MARK)) ?? encoding);
  for await (const chunk of all) yield decoder.decode(chunk, { stream: true });
  // Flushing turns a cut-off character into U+FFFD, so that a truncated name isn't taken for a shorter, valid one.
  const rest = decoder.decode();
  if (rest) yield rest;
}

/** Adds a note if bytes in the wrong encoding spoil a name. Bad bytes in a comment or a URL's path get no note. */
export async function* noteBadBytes(
  batches: AsyncIterable<Entry[]>,
  notes: Set<string>,
  encoding: string = 'UTF-8',
): AsyncGenerator<Entry[]> {
  const note = `Some names are not valid ${encoding}; give the file's encoding with --encoding, such as windows-1252 or utf-16le. A binary file or UTF-32 can't be read.`;
  for await (const entries of batches) {
    if (
      entries.some(
        ({ value }) => (value.includes('\ufffd') || value.includes('\0')) && normalise(value).kind === 'rejected',
      )
    )
      notes.add(note);
    yield entries;
  }
}
