import { setTimeout as sleep } from 'node:timers/promises';
import type { Batch } from '../contract/reports.js';
import { Failure } from '../core/failure.js';
import { plural } from '../core/text.js';
import { MINUTE, SECOND } from '../core/time.js';
import type { Site } from '../formats/logs/events.js';
import type { Input } from './chunks.js';
import { BATCH_ITEMS, type Collector } from './collector.js';
import type { Detectors } from './detectors/index.js';
import type { ListCopy } from './list-copy.js';
import type { Reader } from './reader.js';
import type { Uplink } from './uplink.js';

const POLL = 100;
const HEARTBEAT: number = 30 * SECOND;
/** The copy is this fresh whenever lines are matched, so that a name's first blocks aren't missed. */
const FRESH_LIST: number = SECOND / 2;
/** With nothing to send, or nobody to send to, the state is saved this often. */
const LAZY_SAVE: number = 5 * SECOND;

/** Where batches go: to disk and on to the server, or in a dry run to the user. */
export interface Outbox {
  readonly waiting: number;
  readonly isFull: boolean;
  /** Keeps batches along with the marks of the lines that they came from. */
  commit(batches: Batch[]): void;
  deliver(most: number): Promise<void>;
  saveList(): void;
}

export interface AgentParts {
  input: Input;
  reader: Reader;
  collector: Collector;
  detectors: Detectors;
  list: ListCopy;
  /** Nothing in a dry run with no server. */
  uplink: Uplink | undefined;
  outbox: Outbox;
  site: Site;
  once: boolean;
  sendsHealth: boolean;
  onWatch(domains: string[]): void;
  signal: AbortSignal;
}

/** The loop: read what is new, match it, keep it, send it. */
export class Agent {
  private ready: boolean;
  private readonly last = { refresh: 0, health: 0, commit: 0, listSave: 0 };
  private lastCondition: string = '';
  private unsaved: boolean = false;

  constructor(private readonly parts: AgentParts) {
    this.ready = !parts.uplink || parts.list.cursor !== undefined;
  }

  async run(): Promise<void> {
    const { input, once, signal, outbox } = this.parts;
    try {
      while (!signal.aborted) {
        await this.keepInTouch();
        const finished = this.ready && (await this.readAll());
        if (finished) this.parts.detectors.settle(once || input.ended);
        this.commit(false);
        await outbox.deliver(once || input.ended ? Number.POSITIVE_INFINITY : 50);
        if (input.ended || (once && (finished || this.parts.uplink?.fault))) break;
        await sleep(POLL, undefined, { signal }).catch(() => undefined);
      }
    } finally {
      this.commit(true);
      await input.close();
    }
    if (!signal.aborted) await this.finish();
    outbox.saveList();
  }

  /** Tells whether it got to the end. With a full spool it stops, and the logs themselves hold the rest. */
  private async readAll(): Promise<boolean> {
    const { input, reader, collector, outbox, site, signal } = this.parts;
    if (outbox.isFull) {
      site.warn(
        'The spool is full, so reading is paused until the server is back. Lines that rotate away meanwhile are lost.',
      );
      return false;
    }
    for await (const chunk of input.chunks()) {
      await this.refreshList(FRESH_LIST);
      reader.read(chunk);
      chunk.pass();
      this.unsaved = true;
      if (collector.size >= BATCH_ITEMS) {
        this.commit(true);
        await outbox.deliver(5);
      }
      if (signal.aborted || outbox.isFull) return false;
    }
    return true;
  }

  private commit(now: boolean): void {
    const { collector, outbox, uplink, site } = this.parts;
    const urgent = collector.size > 0 && !uplink?.fault;
    if (!now && !urgent && site.clock() - this.last.commit < (this.unsaved ? LAZY_SAVE : MINUTE)) return;
    outbox.commit(collector.takeBatches());
    this.last.commit = site.clock();
    this.unsaved = false;
  }

  private async keepInTouch(): Promise<void> {
    const { site, outbox } = this.parts;
    await this.checkIn(false);
    await this.refreshList(this.ready ? HEARTBEAT : 0);
    if (this.ready && site.clock() - this.last.listSave > 5 * MINUTE) {
      outbox.saveList();
      this.last.listSave = site.clock();
    }
  }

  private async refreshList(age: number): Promise<void> {
    const { uplink, list, site } = this.parts;
    const began = site.clock();
    if (
      began - this.last.refresh < (uplink?.orders?.approved === false ? HEARTBEAT : age) ||
      !(await uplink?.refresh(list))
    )
      return;
    this.last.refresh = began;
    this.ready = true;
  }

  private async checkIn(now: boolean): Promise<void> {
    const { uplink, reader, outbox, site, sendsHealth } = this.parts;
    const health = reader.health(outbox.waiting);
    // The first line read and the first understood are news at once.
    const condition = `${health.lines_read > 0} ${health.lines_understood > 0}`;
    const due = now || condition !== this.lastCondition || site.clock() - this.last.health >= HEARTBEAT;
    if (!due || !(await uplink?.checkIn(sendsHealth ? health : undefined))) return;
    this.parts.onWatch(uplink?.orders?.watch ?? []);
    this.last.health = site.clock();
    this.lastCondition = condition;
  }

  private async finish(): Promise<void> {
    const { uplink, outbox } = this.parts;
    await outbox.deliver(Number.POSITIVE_INFINITY);
    await this.checkIn(true);
    if (!uplink?.fault) return;
    outbox.saveList();
    const kept =
      outbox.waiting > 0
        ? `${plural(outbox.waiting, 'batch is', 'batches are')} kept for the next run`
        : 'nothing was lost';
    throw new Failure(`${uplink.fault}; check --server and that the service runs (${kept}).`);
  }
}
