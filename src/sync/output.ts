import { createHash } from 'node:crypto';
import { existsSync, realpathSync, type Stats, statSync } from 'node:fs';
import { Failure } from '../core/failure.js';
import { beside, Draft, removeDeadDrafts } from './draft.js';
import type { SyncOptions } from './options.js';
import { type Lines, splicesFor } from './patch.js';
import { oweReload } from './reload.js';
import { risingSerial, serialIn } from './serial.js';
import { type Splice, spliced, topOf } from './splices.js';

/** A resolver drops its privileges after it starts, and must still be able to read the list when it reloads. */
const READABLE_BY_ALL = 0o644;
/** Recognises a list from Reefbell, which holds the test name (plain or in base64) or else nothing but names. */
const OUR_OWN = /reefbell-check|cmVlZmJlbGwtY2hlY2s|^[\w.\n-]*$/;

/** The list file that the resolver reads. The file is the only copy of the list, which is never held in memory. */
export class Output {
  private readonly path: string;
  private written: string | undefined;
  private serial: number | undefined;
  private isSwept: boolean = false;

  constructor(private readonly options: Pick<SyncOptions, 'output' | 'format' | 'say'>) {
    this.path = options.output;
  }

  /**
   * Whether the file is as this process left it. False before the first list, and after someone else changes the file.
   */
  get isIntact(): boolean {
    return this.written === this.fingerprint();
  }

  get size(): number {
    return this.stats()?.size ?? 0;
  }

  openDraft(): Draft {
    const target = this.stats() ? realpathSync(this.path) : this.path;
    if (!this.isSwept) removeDeadDrafts(target);
    this.isSwept = true;
    return new Draft(target);
  }

  /** Replaces the file with a downloaded list plus the changes made since. Returns whether the file had to change. */
  async install(list: Draft, lines: Lines): Promise<boolean> {
    const splices = await splicesFor(list.path, lines);
    const existing = this.stats();
    if (existing) this.serial = (await this.readSerial()) ?? this.serial;
    if (existing && (await this.equals(list.path, splices))) {
      this.written = this.fingerprint();
      return false;
    }
    if (existing && !OUR_OWN.test(await topOf(this.path))) await this.keepCopy();
    const all = [...(await this.newSerial(list.path)), ...splices];
    await (all.length === 0 ? this.commit(list) : this.rewrite(list.path, all));
    return true;
  }

  /** Adds and removes some lines. Returns whether the file had to change. */
  async patch(lines: Lines): Promise<boolean> {
    const splices = await splicesFor(this.path, lines);
    if (splices.length > 0) await this.rewrite(this.path, [...(await this.newSerial(this.path)), ...splices], true);
    return splices.length > 0;
  }

  private async rewrite(source: string, splices: readonly Splice[], mustBeIntact: boolean = false): Promise<void> {
    const draft = this.openDraft();
    try {
      for await (const piece of spliced(source, splices)) draft.write(piece);
      // The splices are byte offsets in the file as it was read, so they are wrong if the file has changed since.
      if (mustBeIntact && !this.isIntact) throw new Failure(`Something else changed ${this.path}.`);
      await this.commit(draft);
    } finally {
      await draft.discard();
    }
  }

  private async commit(draft: Draft): Promise<void> {
    const stats = this.stats();
    oweReload(this.path);
    await draft.commit(stats ? stats.mode & 0o777 : READABLE_BY_ALL, stats);
    this.written = this.fingerprint();
    this.serial = await this.readSerial();
  }

  private async keepCopy(): Promise<void> {
    const copy = beside(this.path, 'before');
    const draft = new Draft(copy);
    try {
      for await (const piece of spliced(this.path, [])) draft.write(piece);
      await draft.commit(0o600);
    } finally {
      await draft.discard();
    }
    this.options.say(`${this.path} held something other than a list of ours, which is now at ${copy}.`);
  }

  /**
   * Compares the file with the spliced `source`. SOA serials are ignored, because a patched zone has its own serial.
   */
  private async equals(source: string, splices: readonly Splice[]): Promise<boolean> {
    const theirs = [...(await this.withoutSerial(source)), ...splices];
    const ours = await this.withoutSerial(this.path);
    if (sizeOf(source, theirs) !== sizeOf(this.path, ours)) return false;
    return (await digestOf(source, theirs)) === (await digestOf(this.path, ours));
  }

  private async withoutSerial(source: string): Promise<Splice[]> {
    const place = await this.serialIn(source);
    return place ? [{ ...place, text: '' }] : [];
  }

  private async newSerial(source: string): Promise<Splice[]> {
    const place = await this.serialIn(source);
    const text = `${risingSerial(Number(place?.text), this.serial)}`;
    return place && place.text !== text ? [{ ...place, text }] : [];
  }

  private async readSerial(): Promise<number | undefined> {
    const place = await this.serialIn(this.path);
    return place && Number(place.text);
  }

  private async serialIn(source: string): Promise<Splice | undefined> {
    return this.options.format === 'rpz' ? serialIn(source) : undefined;
  }

  private stats(): Stats | undefined {
    const stats = existsSync(this.path) ? statSync(this.path) : undefined;
    if (stats && !stats.isFile()) throw new Failure(`${this.path} is not a file; give --output the path of one.`);
    return stats;
  }

  private fingerprint(): string {
    const stats = this.stats();
    return `${stats?.ino} ${stats?.size} ${stats?.mtimeMs}`;
  }
}

function sizeOf(path: string, splices: readonly Splice[]): number {
  return splices.reduce((size, { start, end, text }) => size + text.length - (end - start), statSync(path).size);
}

async function digestOf(path: string, splices: readonly Splice[]): Promise<string> {
  const hash = createHash('sha256');
  for await (const piece of spliced(path, splices)) hash.update(piece);
  return hash.digest('hex');
}
