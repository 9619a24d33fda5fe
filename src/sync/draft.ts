import { randomUUID } from 'node:crypto';
import {
  closeSync,
  fchmodSync,
  fchownSync,
  fsync,
  openSync,
  readdirSync,
  rmSync,
  type Stats,
  writeFileSync,
} from 'node:fs';
import { open, rename, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { causeOf, codeOf, Failure } from '../core/failure.js';

const DRAFT_ENDING: RegExp = /^(\d+)-[\da-f]{8}\.draft$/;

/** Returns the path of a file next to `path`. The file is hidden, because some resolvers read a whole directory. */
export function beside(path: string, ending: string): string {
  return join(dirname(path), `.${basename(path)}.${ending}`);
}

/**
 * Turns an error from the operating system into a `Failure` that names the file. Other errors are returned unchanged.
 */
export function unwritable(path: string, error: unknown): unknown {
  const isSystems = error instanceof Error && 'syscall' in error;
  return isSystems ? new Failure(`${path} can't be written (${causeOf(error)}).`) : error;
}

/** A temporary file that is written in pieces, and then replaces its target in one atomic step. */
export class Draft {
  readonly path: string;
  private readonly descriptor: number;
  private isOpen: boolean = true;

  constructor(private readonly target: string) {
    // Each draft has a unique name, because runs from cron may overlap.
    this.path = beside(target, `${process.pid}-${randomUUID().slice(0, 8)}.draft`);
    this.descriptor = openSync(this.path, 'wx', 0o600);
  }

  /** The write is synchronous, so that a fast download can't pile up in memory while the disk catches up. */
  write(piece: string | Uint8Array): void {
    writeFileSync(this.descriptor, piece, 'latin1');
  }

  /**
   * Replaces the target with this draft. After a crash, the target is either the whole old file or the whole new one.
   */
  async commit(mode: number, owner?: Pick<Stats, 'uid' | 'gid'>): Promise<void> {
    fchmodSync(this.descriptor, mode);
    if (owner && process.getuid?.() === 0) fchownSync(this.descriptor, owner.uid, owner.gid);
    await promisify(fsync)(this.descriptor);
    this.close();
    await rename(this.path, this.target);
    if (process.platform === 'win32') return;
    const directory = await open(dirname(this.target), 'r');
    await directory.sync().finally(() => directory.close());
  }

  /** Deletes the draft. Calling this after `commit` does no harm. */
  async discard(): Promise<void> {
    this.close();
    await rm(this.path, { force: true });
  }

  private close(): void {
    if (this.isOpen) closeSync(this.descriptor);
    this.isOpen = false;
  }
}

/** Removes the drafts of runs that were killed. Call this before the current process opens any draft. */
export function removeDeadDrafts(target: string): void {
  const start = basename(beside(target, ''));
  for (const name of readdirSync(dirname(target))) {
    const pid = Number(name.startsWith(start) && DRAFT_ENDING.exec(name.slice(start.length))?.[1]);
    if (pid && (pid === process.pid || !isRunning(pid))) rmSync(join(dirname(target), name), { force: true });
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}
