import { fstatSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { Failure } from '../core/failure.js';
import { DAY, HOUR, MINUTE } from '../core/time.js';
import { replayed } from '../formats/logs/registry.js';
import { bytesAt, type Checkpoint, readAfter, TAIL_SIZE } from './checkpoint.js';
import { type Framing, framingOf, SIGNATURE_SIZE } from './dnstap/frames.js';
import { forEachLine, wholeLength } from './line-ends.js';
import type { LocalSite } from './site.js';
import type { Tail, Tailer } from './tailer.js';
import { utf16Framing } from './utf16.js';

/** The chunk size is also the limit on a line's length. A longer line is counted as not understood. */
const CHUNK_SIZE = 2 ** 20;
const SPACE = 32;
const DAMAGED = 'is a dnstap recording that is damaged, so the rest of it is not read.';
/** This many bytes before a checkpoint are read again, to find queries whose replies come after the checkpoint. */
const REPLAY_SIZE = 2 ** 17;
const FRAMES_REPLAY_SIZE = 2 ** 14;

/** Whole lines from one log. Nothing is marked as read until `pass` is called. */
export interface Chunk {
  /** Identifies the log. The log's reader, and its memory of earlier lines, is freed when this object is dropped. */
  log: object;
  /** The lines that a new reader needs first: Zeek's list of fields, and the preceding lines, marked as replayed. */
  header(): string[];
  bytes: Buffer;
  /** Reads a line directly, if all lines have one known format. Returns that format's name. */
  readLine?(line: string): string;
  pass(): void;
}

export interface Input {
  /** Yields the chunks that are available now, without waiting for more. */
  chunks(): AsyncIterable<Chunk>;
  readonly ended: boolean;
  close(): Promise<void>;
}

/**
 * Set `lastChance` for a run that saves no checkpoints. An unfinished last line is then read too, because no later run
 * will read it.
 */
export function fileInput(tailer: Tailer, site: LocalSite, once: boolean, lastChance: boolean = false): Input {
  const scratch = Buffer.allocUnsafe(TAIL_SIZE + CHUNK_SIZE);
  const logs = new Map<Checkpoint, { path: string; readAt: number }>();

  function logOf({ checkpoint, file }: Tail): object {
    const log = logs.get(checkpoint) ?? { path: file.path, readAt: 0 };
    log.readAt = site.monotonic();
    logs.set(checkpoint, log);
    return log;
  }

  /**
   * Lets go of each log that has been read to its end, once a new log has taken its path or it has been quiet for a
   * day. Checkpoints last for a month, and a reader for each rotated file would fill the memory.
   */
  function forgetFinished(tails: readonly Tail[]): void {
    const open = new Set(tails.map(({ checkpoint }) => checkpoint));
    const paths = new Set(tails.map(({ file }) => file.path));
    for (const [checkpoint, { path, readAt }] of logs)
      if (!open.has(checkpoint) && (paths.has(path) || site.monotonic() - readAt > DAY)) logs.delete(checkpoint);
  }

  /** A last line with no line end is half written, unless it is whole JSON or nobody writes to the file any more. */
  function isWhole(rest: Buffer, { file, handle }: Tail): boolean {
    const quiet = site.ageOf(fstatSync(handle.fd).mtimeMs);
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
      const tails = await tailer.scan();
      forgetFinished(tails);
      for (const tail of tails) {
        const { handle, checkpoint } = tail;
        const framing = fileFraming(bytesAt(handle.fd, 0, SIGNATURE_SIZE));
        // Read only up to the file's current size, so that a busy log can't starve the others.
        for (const size = fstatSync(handle.fd).size; checkpoint.offset < size; ) {
          const read = readAfter(handle.fd, checkpoint, Math.min(CHUNK_SIZE, size - checkpoint.offset), scratch);
          caughtUp &&= read !== undefined;
          if (!read?.bytes.length) break;
          const { bytes } = read;
          const takesAll = (): boolean => bytes.length === CHUNK_SIZE || isWhole(bytes, tail);
          let frames = framing?.(bytes);
          if (frames?.length === 0 && takesAll()) frames = framing?.(bytes, true);
          const length = frames?.length ?? (wholeLength(bytes) || (takesAll() ? bytes.length : 0));
          if (length === 0) {
            if (frames?.isBroken) site.warn(`${tail.file.path} ${DAMAGED}`);
            else if (once && !frames && bytes.some((byte) => byte > SPACE))
              site.warn(`The last line of ${tail.file.path} has no line end yet, and is left for the next run.`);
            break;
          }
          yield {
            log: logOf(tail),
            header: () => (framing ? latestFrames(handle.fd, checkpoint, framing) : headerOf(handle.fd, checkpoint)),
            bytes: frames ? Buffer.from(frames.lines) : bytes.subarray(0, length),
            pass: () => read.pass(length),
          };
        }
      }
      if (caughtUp) tailer.caughtUp(scannedAt);
    },
  };
}

function fileFraming(start: Buffer): Framing | undefined {
  return utf16Framing(start) ?? framingOf(start);
}

function headerOf(descriptor: number, { offset }: Checkpoint): string[] {
  const lines = bytesAt(descriptor, 0, Math.min(offset, 8192))
    .toString()
    .split(/[\r\n]/);
  const start = Math.max(0, offset - REPLAY_SIZE);
  const latest: string[] = [];
  forEachLine(bytesAt(descriptor, start, offset - start), (line) => latest.push(replayed(line)));
  return [...lines.filter((line) => line.startsWith('#fields')), ...latest.slice(start > 0 ? 1 : 0)];
}

/** Nothing marks a frame's start, so this looks for the earliest place from which whole frames lead to the checkpoint. */
function latestFrames(descriptor: number, { offset }: Checkpoint, framing: Framing): string[] {
  const size = Math.min(offset, FRAMES_REPLAY_SIZE);
  const bytes = bytesAt(descriptor, offset - size, size);
  for (let start = 0; start < bytes.length; start++) {
    const { length, lines } = framing(bytes.subarray(start));
    if (start + length === bytes.length) return lines.split('\n').slice(0, -1).map(replayed);
  }
  return [];
}

/** Reads several inputs in turn, and ends when all of them have ended. */
export function joinInputs(inputs: readonly Input[]): Input {
  return {
    get ended(): boolean {
      return inputs.every((input) => input.ended);
    },
    close: async () => void (await Promise.all(inputs.map((input) => input.close()))),

    async *chunks(): AsyncGenerator<Chunk> {
      for (const input of inputs) if (!input.ended) yield* input.chunks();
    },
  };
}

function isJson(bytes: Buffer): boolean {
  try {
    return typeof JSON.parse(bytes.toString()) === 'object';
  } catch {
    return false;
  }
}

/** A stream can't be read twice, so it has no checkpoints. */
export function streamInput(stream: Readable): Input {
  let rest: Buffer = Buffer.alloc(0);
  let framing: Framing | undefined;
  let isStart = true;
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
        if (isStart) framing = fileFraming(bytes);
        const frames = framing?.(bytes, bytes.length > CHUNK_SIZE);
        const length = frames?.length ?? (wholeLength(bytes) || (bytes.length > CHUNK_SIZE ? bytes.length : 0));
        isStart &&= length === 0;
        rest = bytes.subarray(length);
        if (length > 0) yield chunkOf(frames ? Buffer.from(frames.lines) : bytes.subarray(0, length));
        if (frames?.isBroken) throw new Failure(`Standard input ${DAMAGED}`);
      }
      input.ended = stream.readableEnded || stream.destroyed;
      if (input.ended && rest.length > 0) yield chunkOf(framing ? Buffer.from(framing(rest, true).lines) : rest);
    },
  };
  /** A pipe's buffer is small and empties quickly, so a short wait shows whether the writer has more to send. */
  const soon = (): Promise<Buffer | null> =>
    new Promise<void>((resolve) => {
      wake = resolve;
      setTimeout(resolve, 5);
    }).then(() => stream.read());
  stream.on('readable', () => wake()).on('error', () => wake());
  return input;
}
