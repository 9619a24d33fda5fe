/** How many milliseconds a batch should take. A sensor's report may have to wait behind one or two batches. */
const AIM = 80;
/**
 * On PostgreSQL, new names are inserted in bulk only if a batch has over 300 of them (see alike.ts). A smaller batch
 * takes longer for each name, so a size that fell that low would never rise again.
 */
const SMALLEST = 400;
const LARGEST = 10_000;

/** Adjusts the size of batches so that each holds the write lock for about `AIM`, on any database and with any data. */
export class Pace {
  size: number = 1000;
  private began: number = 0;

  /** Call this once the batch has the lock, since the wait for the lock says nothing about the batch's size. */
  begin(): void {
    this.began = performance.now();
  }

  /** Call this after the commit, which can take as long as the rest of the batch. */
  end(count: number): void {
    const fitting = (count * AIM) / (performance.now() - this.began);
    // The size falls at once after a slow batch, and rises only by steps.
    this.size = Math.round(Math.max(SMALLEST, Math.min(fitting, (this.size + fitting) / 2, 2 * this.size, LARGEST)));
  }
}
