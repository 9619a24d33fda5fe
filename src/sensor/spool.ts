import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Batch } from '../contract/reports.js';
import { replaceFile } from '../formats/writers/replace-file.js';

/** The disk space that even a tiny file takes. */
const BLOCK = 4096;
const REFUSED_KEPT = 100;

/** Batches on disk, oldest first. Each is written before the checkpoints move, and kept until the server accepts it. */
export class Spool {
  bytes: number = 0;
  private readonly waiting: { number: number; bytes: number }[] = [];
  private readonly directory: string;

  /**
   * A batch numbered above `lastBatch` was written just before a crash. It is deleted, because it was never sent and
   * its lines will be read again. If there is no saved state to give `lastBatch`, every batch is kept.
   */
  constructor(
    private readonly stateDirectory: string,
    lastBatch: number | undefined,
  ) {
    this.directory = join(stateDirectory, 'spool');
    mkdirSync(this.directory, { recursive: true });
    for (const name of readdirSync(this.directory).sort()) {
      const number = Number(/^(\d+)\.json$/.exec(name)?.[1]);
      if (number <= (lastBatch ?? number)) this.note(number, statSync(this.pathOf(number)).size);
      else rmSync(join(this.directory, name), { recursive: true });
    }
  }

  get length(): number {
    return this.waiting.length;
  }

  get newest(): number {
    return this.waiting.at(-1)?.number ?? 0;
  }

  add(number: number, batch: Batch): void {
    const text = JSON.stringify(batch);
    replaceFile(this.pathOf(number), [text]);
    this.note(number, text.length);
  }

  /** Returns undefined if the oldest batch's file is damaged. */
  oldest(): Batch | undefined {
    try {
      return JSON.parse(readFileSync(this.pathOf(this.waiting[0]?.number ?? 0), 'utf8'));
    } catch {
      return undefined;
    }
  }

  removeOldest(): void {
    rmSync(this.shift(), { force: true });
  }

  /** Moves the oldest batch to the `refused` directory, and returns its new path. */
  setAside(): string {
    const refused = join(this.stateDirectory, 'refused');
    mkdirSync(refused, { recursive: true });
    for (const name of readdirSync(refused)
      .sort()
      .slice(0, 1 - REFUSED_KEPT))
      rmSync(join(refused, name));
    const from = this.shift();
    const to = from.replace(this.directory, () => refused);
    if (statSync(from, { throwIfNoEntry: false })) renameSync(from, to);
    return to;
  }

  private shift(): string {
    const { number = 0, bytes = 0 } = this.waiting.shift() ?? {};
    this.bytes -= bytes;
    return this.pathOf(number);
  }

  private note(number: number, size: number): void {
    const bytes = Math.ceil(size / BLOCK) * BLOCK;
    this.waiting.push({ number, bytes });
    this.bytes += bytes;
  }

  private pathOf(number: number): string {
    return join(this.directory, `${`${number}`.padStart(12, '0')}.json`);
  }
}
