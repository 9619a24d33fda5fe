import { Worker } from 'node:worker_threads';
import { Failure, Missing, Unavailable } from '../core/failure.js';
import type { Oversight, Progress } from '../core/progress.js';
import { SECOND } from '../core/time.js';
import type { StoreLocation } from '../store/open.js';
import type { TaskName } from './tasks.js';

/** A thread that has had nothing to do for this long ends, and its memory goes back to the system. */
const LONGEST_IDLE: number = 20 * SECOND;

const FAILURES = { failure: Failure, missing: Missing, unavailable: Unavailable };

export type Order = { id: number; name: TaskName; input: unknown } | { id: number; abort: true } | 'end';
export type Reply = { id: number } & (
  | { progress: Parameters<Progress> }
  | { result: unknown }
  | { error: unknown; kind?: keyof typeof FAILURES }
);

interface Waiting {
  resolve(result: unknown): void;
  reject(error: unknown): void;
  onProgress: Progress;
}

/** One worker thread, started when there is a task. It is one more writer to the store. */
export class TaskThread {
  private worker: Worker | undefined;
  private idle: NodeJS.Timeout | undefined;
  private readonly waiting = new Map<number, Waiting>();
  private lastId: number = 0;

  constructor(private readonly location: StoreLocation) {}

  async execute(name: TaskName, input: unknown, { signal, onProgress }: Required<Oversight>): Promise<unknown> {
    signal.throwIfAborted();
    clearTimeout(this.idle);
    this.worker ??= this.start();
    const { worker } = this;
    const id = ++this.lastId;
    const abort = (): void => worker.postMessage({ id, abort: true } satisfies Order);
    signal.addEventListener('abort', abort);
    try {
      return await new Promise((resolve, reject) => {
        this.waiting.set(id, { resolve, reject, onProgress });
        worker.postMessage({ id, name, input } satisfies Order);
      });
    } finally {
      signal.removeEventListener('abort', abort);
      this.waiting.delete(id);
      if (this.waiting.size === 0) this.idle = setTimeout(() => this.end(), LONGEST_IDLE).unref();
    }
  }

  end(): void {
    this.worker?.postMessage('end' satisfies Order);
    this.worker = undefined;
  }

  private start(): Worker {
    const worker = new Worker(new URL('./task-worker.js', import.meta.url), { workerData: this.location });
    const lose = (error: unknown): void => {
      if (this.worker !== worker) return;
      this.worker = undefined;
      for (const { reject } of this.waiting.values()) reject(error);
    };
    worker.on('message', (reply: Reply) => this.take(reply));
    return worker.on('error', lose).on('exit', () => lose(new Error('the worker thread ended')));
  }

  private take(reply: Reply): void {
    const waiting = this.waiting.get(reply.id);
    if ('progress' in reply) waiting?.onProgress(...reply.progress);
    else if ('result' in reply) waiting?.resolve(reply.result);
    else if (!reply.kind) waiting?.reject(reply.error);
    else waiting?.reject(new FAILURES[reply.kind](String(reply.error)));
  }
}
