import type { SensorHealth } from '../contract/sensor.js';
import { addTo } from '../core/collections.js';
import { SECOND } from '../core/time.js';
import type { Sink } from '../formats/logs/events.js';
import { logReader } from '../formats/logs/registry.js';
import type { Chunk } from './chunks.js';
import { forEachLine } from './line-ends.js';
import type { LocalSite } from './site.js';
import type { SensorState } from './state.js';

/** Turns chunks into events, and keeps the counts that the sensor's health is judged by. */
export class Reader {
  /** How many lines this run has read in each format. Lines that weren't understood are counted under `unknown`. */
  readonly lines = new Map<string, number>();
  private readonly readers = new WeakMap<object, ReturnType<typeof logReader>>();

  constructor(
    private readonly sink: Sink,
    private readonly site: LocalSite,
    private readonly state: SensorState,
  ) {}

  read({ log, header, bytes, readLine }: Chunk): void {
    let read = readLine ?? this.readers.get(log);
    if (!read) {
      read = logReader(this.sink, this.site);
      this.readers.set(log, read);
      header().forEach(read);
    }

    let count = 0;
    let understood = 0;
    forEachLine(bytes, (line) => {
      if (line.trim() === '') return;
      const format = read(line);
      addTo(this.lines, format ?? 'unknown');
      count++;
      if (format) understood++;
    });

    const { state } = this;
    state.linesRead += count;
    state.linesUnderstood += understood;
    if (count > 0) state.readAt = this.site.clock();
    if (understood > 0) state.understoodAt = state.readAt;
  }

  health(spooledBatches: number): SensorHealth {
    const { linesRead, linesUnderstood, readAt, understoodAt } = this.state;
    const since = (time: number | null): number | undefined =>
      time === null ? undefined : Math.floor(this.site.ageOf(time) / SECOND);
    return {
      lines_read: linesRead,
      lines_understood: linesUnderstood,
      idle_seconds: since(readAt),
      puzzled_seconds: since(understoodAt),
      ...(this.state.logged === 'blocks' && { lacks_queries: true }),
      spooled_batches: spooledBatches,
    };
  }
}
