import { hash } from 'node:crypto';
import { fstatSync, readSync } from 'node:fs';

const HEAD_SIZE = 1024;
export const TAIL_SIZE = 256;

/** How far one log has been read. The log is recognised by its content, so it is still found after a rename or copy. */
export interface Checkpoint {
  /** The file's device and inode numbers. */
  file: string;
  offset: number;
  /** `head` is the log's first bytes, in base64. `tail` is a hash of the bytes just before the offset. */
  head: string;
  tail: string;
  /** When a file with this content was last seen. */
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
 * Reads the bytes after a checkpoint. The same read fetches the bytes just before it, to verify the checkpoint and to
 * update it in `pass`. Returns undefined if the file no longer matches. The bytes are valid until `scratch` is reused.
 */
export function readAfter(
  descriptor: number,
  checkpoint: Checkpoint,
  length: number,
  scratch: Buffer,
): { bytes: Buffer; pass(count: number): void } | undefined {
  const back = Math.min(checkpoint.offset, TAIL_SIZE);
  const seen = bytesAt(descriptor, checkpoint.offset - back, back + length, scratch);
  // A truncated file can grow past the old offset again, so the size alone proves nothing.
  if (checkpoint.offset > 0 && hash('sha1', seen.subarray(0, back)) !== checkpoint.tail) return undefined;
  return {
    bytes: seen.subarray(back),
    pass(count: number): void {
      const end = back + count;
      if (checkpoint.offset < HEAD_SIZE) {
        const more = seen.subarray(back, Math.min(end, back + HEAD_SIZE - checkpoint.offset));
        checkpoint.head = Buffer.concat([Buffer.from(checkpoint.head, 'base64'), more]).toString('base64');
      }
      checkpoint.tail = hash('sha1', seen.subarray(Math.max(0, end - TAIL_SIZE), end));
      checkpoint.offset += count;
    },
  };
}

/** Whether a file starts with the same bytes as the checkpoint's log, up to the length of the shorter. */
export function beginsAlike(descriptor: number, checkpoint: Checkpoint): boolean {
  const head = Buffer.from(checkpoint.head, 'base64');
  const own = bytesAt(descriptor, 0, head.length);
  return own.length > 0 && own.equals(head.subarray(0, own.length));
}

/** Whether a file contains everything that has been read of the checkpoint's log. */
export function holds(descriptor: number, checkpoint: Checkpoint): boolean {
  return (
    fstatSync(descriptor).size >= checkpoint.offset &&
    beginsAlike(descriptor, checkpoint) &&
    tailAt(descriptor, checkpoint.offset) === checkpoint.tail
  );
}
