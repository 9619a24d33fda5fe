import { randomUUID } from 'node:crypto';
import { type FileHandle, open, unlink } from 'node:fs/promises';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { Mutex } from '../../core/mutex.js';
import type { Part } from '../../replica/index/parts.js';

export interface CacheLimits {
  /** The directory for the cache's file. Without one, the cache uses only memory. */
  directory?: string;
  memory?: number;
  disk?: number;
}

const MOST_WAITING_WRITES = 64;
/**
 * The cache's file is synced after this many bytes, although nothing needs to survive a crash. Otherwise the system
 * would write hundreds of megabytes at once, and a commit to a store on the same disk would have to wait for them.
 */
const MOST_UNSYNCED: number = 8 * 2 ** 20;

/**
 * Caches the pieces of lists in memory. Pieces that are evicted go to an unlinked file, which is used as a ring buffer.
 * A piece of a part that has since been replaced is not written, or a small list that keeps changing would fill the
 * whole ring. Any piece can be built again, so a disk error only causes a cache miss.
 */
export class PieceCache {
  private readonly inMemory: LRUCache<string, { bytes: Buffer; fate: Part['fate'] }>;
  private readonly beingWritten = new Map<string, Buffer>();
  /** The pieces in the file, oldest first. A position counts all bytes ever written, and doesn't wrap around. */
  private readonly onDisk = new Map<string, { position: number; size: number }>();
  private readonly writes = new Mutex();
  private readonly ringSize: number;
  private file: FileHandle | undefined;
  private end: number = 0;
  private syncedUpTo: number = 0;
  private directory: string | undefined;

  constructor({ directory, memory = 48 * 2 ** 20, disk = 2 ** 31 }: CacheLimits) {
    this.directory = directory;
    this.ringSize = disk;
    this.inMemory = new LRUCache({
      maxSize: memory,
      sizeCalculation: ({ bytes }) => bytes.length + 1000,
      dispose: ({ bytes, fate }, key, reason) => reason === 'evict' && !fate.isReplaced && this.spill(key, bytes),
    });
  }

  set(key: string, bytes: Buffer, fate: Part['fate']): void {
    this.inMemory.set(key, { bytes, fate });
  }

  async get(key: string): Promise<Buffer | undefined> {
    const held = this.inMemory.get(key)?.bytes ?? this.beingWritten.get(key);
    const place = this.onDisk.get(key);
    if (held || !place) return held;
    const read = await this.file
      ?.read(Buffer.allocUnsafeSlow(place.size), 0, place.size, place.position % this.ringSize)
      .catch(() => undefined);
    // The ring may have wrapped around and overwritten the piece during the read.
    return read?.bytesRead === place.size && this.onDisk.get(key) === place ? read.buffer : undefined;
  }

  close(): Promise<void> {
    this.directory = undefined;
    return this.writes.run(() => this.file?.close());
  }

  private spill(key: string, bytes: Buffer): void {
    if (!this.directory || this.beingWritten.size >= MOST_WAITING_WRITES || bytes.length > this.ringSize) return;
    this.beingWritten.set(key, bytes);
    void this.writes.run(() =>
      this.write(key, bytes)
        .catch(() => undefined)
        .finally(() => this.beingWritten.delete(key)),
    );
  }

  private async write(key: string, bytes: Buffer): Promise<void> {
    if (!this.directory) return;
    if (!this.file) {
      const path = join(this.directory, `lists-${randomUUID()}`);
      this.file = await open(path, 'wx+', 0o600);
      await unlink(path);
    }
    const room = this.ringSize - (this.end % this.ringSize);
    const place = { position: bytes.length > room ? this.end + room : this.end, size: bytes.length };
    this.end = place.position + place.size;
    for (const [oldest, { position }] of this.onDisk) {
      if (position >= this.end - this.ringSize) break;
      this.onDisk.delete(oldest);
    }
    const { bytesWritten } = await this.file.write(bytes, 0, place.size, place.position % this.ringSize);
    this.onDisk.delete(key);
    if (bytesWritten === place.size) this.onDisk.set(key, place);
    if (this.end - this.syncedUpTo < MOST_UNSYNCED) return;
    this.syncedUpTo = this.end;
    await this.file.datasync();
  }
}
