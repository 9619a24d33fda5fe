import { fstatSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { HOUR, MINUTE } from '../core/time.js';
import type { Site } from '../formats/logs/events.js';
import { wholeLength } from './line-ends.js';
import { bytesAt, type Mark, readAfter, TAIL_SIZE } from './checkpoint.js';
import type { Tail, Tailer } from './tailer.js';

/** Also the longest line. A longer one is counted as not understood. */
const CHUNK_SIZE = 2 ** 20;
const SPACE = 32;

/** Whole lines from one log. Nothing is marked as read until `pass` is called. */
export interface Chunk {
  /** The same for all chunks of one log. */
  log: object;
  /** The comment lines at its top, which Zeek's rows can't be read without. */
  header(): string[];
  bytes: Buffer;
  pass(): void;
}

export interface Input {
  /** What there is to read now. */
  chunks(): AsyncIterable<Chunk>;
  readonly ended: boolean;
  close(): Promise<void>;
}

/** `lastChance` is for a run that keeps no marks, so that no later one will finish a line. */
export function fileInput(tailer: Tailer, site: Site, once: boolean, lastChance: boolean = false): Input {
  const scratch = Buffer.allocUnsafe(TAIL_SIZE + CHUNK_SIZE);

  /** A last line with no line end is half written, unless it is whole JSON or nobody writes to the file any more. */
  function isWhole(rest: Buffer, { file, handle }: Tail): boolean {
    const quiet = site.clock() - fstatSync(handle.fd).mtimeMs;
    return (
      lastChance ||
      file.path.endsWith('.gz') ||
      (file.rotated ? once || quiet > MINUTE : once && quiet > HOUR) ||
      isJson(rest)
    );
  }

  return {
    ended: false,
    close: () => tailer.close(),

    async *chunks(): AsyncGenerator<Chunk> {
      const scannedAt = site.clock();
      let caughtUp = true;
      for (const tail of await tailer.scan()) {
        const { handle, mark } = tail;
        // Only up to its size now, so that a busy log can't starve the others.
        for (const size = fstatSync(handle.fd).size; mark.offset < size; ) {
          const read = readAfter(handle.fd, mark, Math.min(CHUNK_SIZE, size - mark.offset), scratch);
          caughtUp &&= read !== undefined;
          if (!read?.bytes.length) break;
          const { bytes } = read;
          const length = wholeLength(bytes) || (bytes.length === CHUNK_SIZE || isWhole(bytes, tail) ? bytes.length : 0);
          if (length === 0) {
            if (once && bytes.some((byte) => byte > SPACE))
              site.warn(`The last line of ${tail.file.path} has no line end yet, and is left for the next run.`);
            break;
          }
          yield {
            log: mark,
            header: () => headerOf(handle.fd, mark),
            bytes: bytes.subarray(0, length),
            pass: () => read.pass(length),
          };
        }
      }
      if (caughtUp) tailer.caughtUp(scannedAt);
    },
  };
}

function headerOf(descriptor: number, { offset }: Mark): string[] {
  const lines = bytesAt(descriptor, 0, Math.min(offset, 8192))
    .toString()
    .split(/[\r\n]/);
  return lines.filter((line) => line.startsWith('#fields'));
}

function isJson(bytes: Buffer): boolean {
  try {
    return typeof JSON.parse(bytes.toString()) === 'object';
  } catch {
    return false;
  }
}

/** A stream can't be read twice, so it has no marks. */
export function streamInput(stream: Readable): Input {
  let rest: Buffer = Buffer.alloc(0);
  let wake = (): void => undefined;
  const input = {
    ended: false,
    close: async (): Promise<void> => void stream.destroy(),

    async *chunks(): AsyncGenerator<Chunk> {
      const chunkOf = (bytes: Buffer): Chunk => ({ log: stream, header: () => [], bytes, pass: () => undefined });
      for (let taken = 0; taken < 64 * CHUNK_SIZE; ) {
        const more: Buffer | null = stream.read() ?? (await soon());
        if (!more) break;
        taken += more.length;
        const bytes = Buffer.concat([rest, more]);
        const length = wholeLength(bytes) || (bytes.length > CHUNK_SIZE ? bytes.length : 0);
        rest = bytes.subarray(length);
        if (length > 0) yield chunkOf(bytes.subarray(0, length));
      }
      input.ended = stream.readableEnded || stream.destroyed;
      if (input.ended && rest.length > 0) yield chunkOf(rest);
    },
  };
  /** A pipe holds little, so a moment's wait tells a busy writer from an idle one. */
  const soon = (): Promise<Buffer | null> =>
    new Promise<void>((resolve) => {
      wake = resolve;
      setTimeout(resolve, 5);
    }).then(() => stream.read());
  stream.on('readable', () => wake()).on('error', () => wake());
  return input;
}
