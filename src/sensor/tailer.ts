import { fstatSync } from 'node:fs';
import type { FileHandle } from 'node:fs/promises';
import { causeOf } from '../core/failure.js';
import { DAY, MINUTE, SECOND } from '../core/time.js';
import type { Site } from '../formats/logs/events.js';
import { findLogFiles, type LogFile } from './log-files.js';
import { beginsAlike, holds, type Mark, tailAt } from './checkpoint.js';
import { openLog } from './open-log.js';
import type { SensorState } from './state.js';

const MARK_KEPT: number = 30 * DAY;
/** A writer may go on with a renamed or deleted file until it is told to reopen. */
const LINGER: number = 5 * MINUTE;

/** A log that may have unread lines. */
export interface Tail {
  mark: Mark;
  file: LogFile;
  handle: FileHandle;
}

/** Works out, from content, which file now holds each log that was being read, and which files are new. */
export class Tailer {
  /** Kept open, so that a file that is moved away or deleted can still be finished. */
  private tails = new Map<Mark, Tail>();
  /** The size and time of files that have nothing more to give, so that they aren't opened again. */
  private readonly settled = new Map<string, { stamp: string; mark?: Mark }>();

  constructor(
    private readonly patterns: readonly string[],
    private readonly state: SensorState,
    private readonly site: Site,
  ) {}

  /** The logs to read on from their marks, oldest first. */
  async scan(): Promise<Tail[]> {
    const now = this.site.clock();
    const files = findLogFiles(this.patterns);
    const found = new Map<Mark, Tail>();
    const taken = new Set<Mark>();
    const loose: Omit<Tail, 'mark'>[] = [];

    for (const file of files) {
      const quiet = this.settled.get(file.id);
      if (quiet?.stamp === stampOf(file)) {
        if (quiet.mark) taken.add(quiet.mark);
        continue;
      }
      const own = this.state.marks.filter((mark) => mark.file === file.id);
      if (!file.named && own.length === 0 && file.stats.mtimeMs < this.state.readUntil) continue;
      // An unpacked archive doesn't keep its inode from being used again.
      const isSame = (tail: Tail): boolean =>
        tail.file.id === file.id && (!tail.file.path.endsWith('.gz') || stampOf(tail.file) === stampOf(file));
      const open = [...this.tails.values()].find(isSame);
      const handle = open?.handle ?? (await this.open(file));
      if (!handle) continue;
      const mark = own.findLast((known) => (known.offset === 0 ? known === open?.mark : holds(handle.fd, known)));
      if (mark) found.set(mark, { mark, file, handle });
      else loose.push({ file, handle });
    }
    for (const { file, handle } of loose) this.place(file, handle, found, taken, now);

    const present = new Set(files.map((file) => file.id));
    const vanished = [...this.tails.values()].filter(({ file, mark, handle }) => {
      return !present.has(file.id) && !found.has(mark) && now - fstatSync(handle.fd).ctimeMs < LINGER;
    });
    const tails = [...vanished, ...files.flatMap((file) => [...found.values()].filter((tail) => tail.file === file))];
    await this.keepOpen(tails, [...this.tails.values(), ...loose]);

    for (const mark of [...taken, ...found.keys()]) mark.seenAt = now;
    this.state.marks = this.state.marks.filter(
      (mark) => now - mark.seenAt < MARK_KEPT && (mark.offset > 0 || found.has(mark)),
    );
    for (const id of this.settled.keys()) if (!present.has(id)) this.settled.delete(id);
    return tails;
  }

  /** Call when every tail of the scan that began at `scannedAt` has been read to its end. */
  caughtUp(scannedAt: number): void {
    // File times are coarser than the clock.
    this.state.readUntil = Math.max(this.state.readUntil, scannedAt - SECOND);
    for (const { file, mark, handle } of this.tails.values()) {
      const isOld = scannedAt - file.stats.mtimeMs > LINGER || file.path.endsWith('.gz');
      if (isOld && mark.offset > 0 && mark.offset === fstatSync(handle.fd).size)
        this.settled.set(file.id, { stamp: stampOf(file), mark });
    }
  }

  async close(): Promise<void> {
    await this.keepOpen([], [...this.tails.values()]);
  }

  /** Finds a mark for a file that its inode doesn't explain: a copy, a compressed generation, or a new log. */
  private place(file: LogFile, handle: FileHandle, found: Map<Mark, Tail>, taken: Set<Mark>, now: number): void {
    const { marks, readUntil } = this.state;
    const candidates = marks.filter((mark) => {
      if (mark.offset > 0) return !taken.has(mark) && holds(handle.fd, mark);
      // Nothing was read of it yet, so only the open file can tell that this is what became of it.
      const gone = found.has(mark) ? undefined : this.tails.get(mark)?.handle;
      return gone !== undefined && fstatSync(gone.fd).size > 0 && continues(handle, gone);
    });
    const isFree = (mark: Mark): boolean => {
      const holder = found.get(mark);
      // While copytruncate copies, both files hold the log. Once the original is cut, the copy has more of it.
      return holder ? file.rotated && !holder.file.rotated && !continues(holder.handle, handle) : true;
    };
    let mark = candidates.findLast(isFree);
    const displaced = mark && found.get(mark);

    if (!mark) {
      const isCopy = file.rotated && marks.some((known) => known.offset > 0 && beginsAlike(handle.fd, known));
      if (isCopy || (!file.named && file.stats.mtimeMs < readUntil)) return;
      mark = this.newMark(file, now);
    }
    mark.file = file.id;
    found.set(mark, { mark, file, handle });
    if (displaced) {
      const fresh = this.newMark(displaced.file, now);
      found.set(fresh, { ...displaced, mark: fresh });
    }
  }

  private newMark(file: LogFile, now: number): Mark {
    const mark: Mark = { file: file.id, offset: 0, head: '', tail: '', seenAt: now };
    this.state.marks.push(mark);
    return mark;
  }

  private async open(file: LogFile): Promise<FileHandle | undefined> {
    try {
      return await openLog(file.path);
    } catch (error) {
      // An archive that is still being written is cut off, and will be whole in a moment.
      const beingPacked = file.path.endsWith('.gz') && this.site.clock() - file.stats.ctimeMs < MINUTE && !file.named;
      if (!beingPacked) this.site.warn(`${file.path} can't be read: ${causeOf(error)}`);
      return undefined;
    }
  }

  private async keepOpen(tails: Tail[], others: Pick<Tail, 'handle'>[]): Promise<void> {
    this.tails = new Map(tails.map((tail) => [tail.mark, tail]));
    const kept = new Set(tails.map((tail) => tail.handle));
    for (const handle of new Set(others.map((other) => other.handle))) if (!kept.has(handle)) await handle.close();
  }
}

function stampOf({ stats }: LogFile): string {
  return `${stats.size} ${stats.mtimeMs}`;
}

/** Whether one file still has all that its copy has. */
function continues(original: FileHandle, copy: FileHandle): boolean {
  const { size } = fstatSync(copy.fd);
  return fstatSync(original.fd).size >= size && tailAt(original.fd, size) === tailAt(copy.fd, size);
}
