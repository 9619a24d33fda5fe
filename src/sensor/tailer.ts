import { fstatSync } from 'node:fs';
import type { FileHandle } from 'node:fs/promises';
import { causeOf } from '../core/failure.js';
import { DAY, MINUTE, SECOND } from '../core/time.js';
import { beginsAlike, type Checkpoint, holds, tailAt } from './checkpoint.js';
import { findLogFiles, type LogFile } from './log-files.js';
import { openLog } from './open-log.js';
import type { LocalSite } from './site.js';
import type { SensorState } from './state.js';

const CHECKPOINT_KEPT: number = 30 * DAY;
/** A writer may go on with a renamed or deleted file until it is told to reopen. */
const LINGER: number = 5 * MINUTE;

/** A log that may have unread lines. */
export interface Tail {
  checkpoint: Checkpoint;
  file: LogFile;
  handle: FileHandle;
}

/** Works out, from content, which file now holds each log that was being read, and which files are new. */
export class Tailer {
  /** Kept open, so that a file that is moved away or deleted can still be finished. */
  private tails = new Map<Checkpoint, Tail>();
  /** The size and modification time of files that have been read to their end, so that they aren't opened again. */
  private readonly settled = new Map<string, { stamp: string; checkpoint?: Checkpoint }>();

  constructor(
    private readonly patterns: readonly string[],
    private readonly state: SensorState,
    private readonly site: LocalSite,
  ) {}

  /** Returns the logs that should be read from their checkpoints onwards, oldest first. */
  async scan(): Promise<Tail[]> {
    const now = this.site.clock();
    // The clock was set back, so a new file may look older than what has been read.
    if (now < this.state.readUntil) this.state.readUntil = this.state.passedOver ? 0 : now;
    const files = findLogFiles(this.patterns);
    const found = new Map<Checkpoint, Tail>();
    const taken = new Set<Checkpoint>();
    const loose: Omit<Tail, 'checkpoint'>[] = [];

    for (const file of files) {
      const quiet = this.settled.get(file.id);
      if (quiet?.stamp === stampOf(file)) {
        if (quiet.checkpoint) taken.add(quiet.checkpoint);
        continue;
      }
      const own = this.state.checkpoints.filter((checkpoint) => checkpoint.file === file.id);
      if (own.length === 0 && this.holdsNothingNew(file)) continue;
      // A .gz file is closed after unpacking, so its inode may be reused. Its size and time must match as well.
      const isSame = (tail: Tail): boolean =>
        tail.file.id === file.id && (!tail.file.path.endsWith('.gz') || stampOf(tail.file) === stampOf(file));
      const open = [...this.tails.values()].find(isSame);
      const handle = open?.handle ?? (await this.open(file));
      if (!handle) continue;
      const checkpoint = own.findLast((known) =>
        known.offset === 0 ? known === open?.checkpoint : holds(handle.fd, known),
      );
      if (checkpoint) found.set(checkpoint, { checkpoint, file, handle });
      else loose.push({ file, handle });
    }
    for (const { file, handle } of loose) this.place(file, handle, found, taken, now);
    this.state.passedOver = files.filter((file) => this.holdsNothingNew(file)).map(({ stats }) => stats.mtimeMs);

    const present = new Set(files.map((file) => file.id));
    const vanished = [...this.tails.values()].filter(({ file, checkpoint, handle }) => {
      return !present.has(file.id) && !found.has(checkpoint) && this.site.ageOf(fstatSync(handle.fd).ctimeMs) < LINGER;
    });
    const tails = [...vanished, ...files.flatMap((file) => [...found.values()].filter((tail) => tail.file === file))];
    await this.keepOpen(tails, [...this.tails.values(), ...loose]);

    for (const checkpoint of [...taken, ...found.keys()]) checkpoint.seenAt = now;
    this.state.checkpoints = this.state.checkpoints.filter(
      (checkpoint) => now - checkpoint.seenAt < CHECKPOINT_KEPT && (checkpoint.offset > 0 || found.has(checkpoint)),
    );
    for (const id of this.settled.keys()) if (!present.has(id)) this.settled.delete(id);
    return tails;
  }

  /** Call when every tail of the scan that began at `scannedAt` has been read to its end. */
  caughtUp(scannedAt: number): void {
    // File times are coarser than the clock.
    this.state.readUntil = Math.max(this.state.readUntil, scannedAt - SECOND);
    for (const { file, checkpoint, handle } of this.tails.values()) {
      const isOld = this.site.ageOf(file.stats.mtimeMs) > LINGER || file.path.endsWith('.gz');
      if (isOld && checkpoint.offset > 0 && checkpoint.offset === fstatSync(handle.fd).size)
        this.settled.set(file.id, { stamp: stampOf(file), checkpoint });
    }
  }

  async close(): Promise<void> {
    await this.keepOpen([], [...this.tails.values()]);
  }

  private holdsNothingNew({ named, stats }: LogFile): boolean {
    const { readUntil, passedOver } = this.state;
    return !named && (stats.mtimeMs < readUntil || passedOver?.includes(stats.mtimeMs) === true);
  }

  /** Finds a checkpoint for a file whose inode has no matching one: a copy, a compressed rotated file, or a new log. */
  private place(
    file: LogFile,
    handle: FileHandle,
    found: Map<Checkpoint, Tail>,
    taken: Set<Checkpoint>,
    now: number,
  ): void {
    const { checkpoints } = this.state;
    const candidates = checkpoints.filter((checkpoint) => {
      if (checkpoint.offset > 0) return !taken.has(checkpoint) && holds(handle.fd, checkpoint);
      // Nothing has been read from this log yet, so only its open file can show whether the new file is a copy of it.
      const gone = found.has(checkpoint) ? undefined : this.tails.get(checkpoint)?.handle;
      return gone !== undefined && fstatSync(gone.fd).size > 0 && continues(handle, gone);
    });
    const isFree = (checkpoint: Checkpoint): boolean => {
      const holder = found.get(checkpoint);
      // During logrotate's copytruncate, both files hold the log. The copy takes over once the original is truncated.
      return holder ? file.rotated && !holder.file.rotated && !continues(holder.handle, handle) : true;
    };
    let checkpoint = candidates.findLast(isFree);
    const displaced = checkpoint && found.get(checkpoint);

    if (!checkpoint) {
      const isCopy = file.rotated && checkpoints.some((known) => known.offset > 0 && beginsAlike(handle.fd, known));
      if (isCopy || this.holdsNothingNew(file)) return;
      checkpoint = this.newCheckpoint(file, now);
    }
    checkpoint.file = file.id;
    found.set(checkpoint, { checkpoint, file, handle });
    if (displaced) {
      const fresh = this.newCheckpoint(displaced.file, now);
      found.set(fresh, { ...displaced, checkpoint: fresh });
    }
  }

  private newCheckpoint(file: LogFile, now: number): Checkpoint {
    const checkpoint: Checkpoint = { file: file.id, offset: 0, head: '', tail: '', seenAt: now };
    this.state.checkpoints.push(checkpoint);
    return checkpoint;
  }

  private async open(file: LogFile): Promise<FileHandle | undefined> {
    try {
      return await openLog(file.path);
    } catch (error) {
      // An archive that is still being written is cut off, and will be whole in a moment.
      const beingPacked = file.path.endsWith('.gz') && this.site.ageOf(file.stats.ctimeMs) < MINUTE && !file.named;
      if (!beingPacked) this.site.warn(`${file.path} can't be read: ${causeOf(error)}`);
      return undefined;
    }
  }

  private async keepOpen(tails: Tail[], others: Pick<Tail, 'handle'>[]): Promise<void> {
    this.tails = new Map(tails.map((tail) => [tail.checkpoint, tail]));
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
