import type { Cursor } from '../../core/cursor.js';
import type { Requester } from './fair-queue.js';
import type { Checked } from './gzip.js';
import { check, deflatePiece, GZIP_HEADER, gzipTrailer, joined } from './gzip.js';
import type { Facts, Piece, Pieces } from './pieces.js';

export interface ListBody {
  /** The size and checksum of the uncompressed body. They are the same on every node, and change only with the body. */
  checked: Checked;
  leftOut: number;
  /** The length of the body as it is sent, known before sending starts. None of the pieces needs to read the store. */
  size: number;
  pieces: (() => Buffer | Promise<Buffer>)[];
}

export interface PublishedList extends ListBody {
  cursor: Cursor;
  /**
   * Last-Modified, in Unix seconds. Only the lists of domains are published in dated editions, so only they have it.
   */
  modified?: number;
}

interface ListContents {
  opening: Buffer;
  chosen: readonly Piece[];
  tail?: Buffer;
  gzip: boolean;
}

/** Lays a list's pieces end to end, as plain text or as one gzip stream. */
export async function assemble(
  store: Pieces,
  { opening, chosen, tail = Buffer.alloc(0), gzip }: ListContents,
  requester: Requester,
): Promise<ListBody> {
  const first = gzip
    ? Buffer.concat([GZIP_HEADER, opening.length > 0 ? await deflatePiece(opening) : opening])
    : opening;
  const pieces: ListBody['pieces'] = [() => first];
  const all: Facts[] = [{ ...check(opening), leftOut: 0, zippedSize: first.length }];
  for (const piece of chosen) {
    const facts = await store.factsOf(piece, requester);
    all.push(facts.size > 0 ? facts : { ...facts, zippedSize: 0 });
    if (facts.size > 0) pieces.push(() => store.bytesOf(piece, requester));
  }
  if (tail.length > 0) {
    const last = gzip ? await deflatePiece(tail) : tail;
    all.push({ ...check(tail), leftOut: 0, zippedSize: last.length });
    pieces.push(() => last);
  }
  const total = (field: 'leftOut' | 'zippedSize'): number => all.reduce((sum, facts) => sum + (facts[field] ?? 0), 0);
  const checked = joined(all);
  const list = { checked, leftOut: total('leftOut'), size: checked.size, pieces };
  if (!gzip) return list;
  const trailer = gzipTrailer(checked);
  return { ...list, size: total('zippedSize') + trailer.length, pieces: [...pieces, () => trailer] };
}
