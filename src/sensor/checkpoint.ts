import { hash } from 'node:crypto';
import { fstatSync, readSync } from 'node:fs';

const HEAD_SIZE = 1024;
export const TAIL_SIZE = 256;

/** How far one log has been read. It is known by its content, so it can follow the log into a renamed or copied file. */
export interface Mark {
  /** Device and inode. */
  file: string;
  offset: number;
  /** The first bytes, in base64, and a hash of those just before the offset. */
  head: string;
  tail: string;
  /** When a file last had this content. */
  seenAt: number;
}

export function bytesAt(
  descriptor: number,
  position: number,
  length: number,
  buffer: Buffer = Buffer.allocUnsafe(length),
): Buffer {
  return buffer.subarray(0, readSync(descriptor, buffer, 0, length, position));
}

export function tailAt(descriptor: number, offset: number): string {
  return hash('sha1', bytesAt(descriptor, Math.max(0, offset - TAIL_SIZE), Math.min(offset, TAIL_SIZE)));
}

/**
 * Reads some more, along with what the mark will need once it is passed, all in one look at the file.
 * The bytes are good until `scratch` is used again.
 */
export function readAfter(
  descriptor: number,
  mark: Mark,
  length: number,
  scratch: Buffer,
): { bytes: Buffer; pass(count: number): void } | undefined {
  const back = Math.min(mark.offset, TAIL_SIZE);
  const seen = bytesAt(descriptor, mark.offset - back, back + length, scratch);
  // A truncated file can grow past the old offset again, so the size alone proves nothing.
  if (mark.offset > 0 && hash('sha1', seen.subarray(0, back)) !== mark.tail) return undefined;
  return {
    bytes: seen.subarray(back),
    pass(count: number): void {
      const end = back + count;
      if (mark.offset < HEAD_SIZE) {
        const more = seen.subarray(back, Math.min(end, back + HEAD_SIZE - mark.offset));
        mark.head = Buffer.concat([Buffer.from(mark.head, 'base64'), more]).toString('base64');
      }
      mark.tail = hash('sha1', seen.subarray(Math.max(0, end - TAIL_SIZE), end));
      mark.offset += count;
    },
  };
}

/** Whether a file and the marked log begin alike, as far as both go. */
export function beginsAlike(descriptor: number, mark: Mark): boolean {
  const head = Buffer.from(mark.head, 'base64');
  const own = bytesAt(descriptor, 0, head.length);
  return own.length > 0 && own.equals(head.subarray(0, own.length));
}

/** Whether a file has all that was read of the marked log. */
export function holds(descriptor: number, mark: Mark): boolean {
  return (
    fstatSync(descriptor).size >= mark.offset &&
    beginsAlike(descriptor, mark) &&
    tailAt(descriptor, mark.offset) === mark.tail
  );
}
