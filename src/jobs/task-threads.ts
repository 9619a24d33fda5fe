import { Worker } from 'node:worker_threads';
import { Failure, Forbidden, Missing, Unavailable } from '../core/failure.js';
import type { Progress } from '../core/progress.js';
import { SECOND } from '../core/time.js';
import type { StoreLocation } from '../store/open.js';
import type { TaskName, TaskOversight } from './tasks.js';

/** A thread that has been idle for this long ends, which returns its memory to the system. */
const LONGEST_IDLE: number = 20 * SECOND;
/** If more tasks than this run at once, they share threads. */
const MOST_THREADS = 6;
const FAILURES = { failure: Failure, missing: Missing, forbidden: Forbidden, unavailable: Unavailable };

export type TaskOrder = { id: number; name: TaskName; input: unknown } | { id: number; abort: true } | 'end';
export type TaskReply = { id: number } & (
  | { progress: Parameters<Progress> }
  | { log: Parameters<TaskOversight['log']> }
  | { result: unknown }
  | { error: unknown; kind?: keyof typeof FAILURES }
);

interface Waiting extends TaskOversight {
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

interface Thread {
  worker: Worker;
  waiting: Map<number, Waiting>;
  idle?: NodeJS.Timeout;
}

/** An error loses its class on the way to another thread, so the class is sent by name. */
export function classNameOf(error: Failure): keyof typeof FAILURES {
  const kinds = Object.keys(FAILURES) as (keyof typeof FAILURES)[];
  return kinds.findLast((kind) => error instanceof FAILURES[kind]) ?? 'failure';
}

/** Runs tasks on separate threads, so that a quick task, such as an allow, needn't wait while an import sorts names. */
export class TaskThreads {
  private readonly threads = new Set<Thread>();
  private lastId: number = 0;

  constructor(private readonly location: StoreLocation) {}

  async execute(name: TaskName, input: unknown, oversight: TaskOversight): Promise<unknown> {
    const { signal } = oversight;
    signal.throwIfAborted();
    const thread = this.freeThread();
    const { worker, waiting } = thread;
    clearTimeout(thread.idle);
    const id = ++this.lastId;
    const abort = (): void => worker.postMessage({ id, abort: true } satisfies TaskOrder);
    signal.addEventListener('abort', abort);
    try {
      return await new Promise((resolve, reject) => {
        waiting.set(id, { ...oversight, resolve, reject });
        worker.postMessage({ id, name, input } satisfies TaskOrder);
      });
    } finally {
      signal.removeEventListener('abort', abort);
      waiting.delete(id);
      if (waiting.size === 0) thread.idle = setTimeout(() => this.end(thread), LONGEST_IDLE).unref();
    }
  }

  endAll(): void {
    for (const thread of this.threads) this.end(thread);
  }

  private end(thread: Thread): void {
    if (this.threads.delete(thread)) thread.worker.postMessage('end' satisfies TaskOrder);
  }

  private freeThread(): Thread {
    const [quietest] = [...this.threads].sort((a, b) => a.waiting.size - b.waiting.size);
    return quietest && (quietest.waiting.size === 0 || this.threads.size >= MOST_THREADS) ? quietest : this.start();
  }

  private start(): Thread {
    const worker = new Worker(new URL('./task-worker.js', import.meta.url), {
      workerData: this.location,
      // With V8's default size for the young generation, each thread would use 48 MB for it.
      resourceLimits: { maxYoungGenerationSizeMb: 12 },
    });
    const thread: Thread = { worker, waiting: new Map() };
    const lose = (error: unknown): void => {
      this.threads.delete(thread);
      for (const { reject } of thread.waiting.values()) reject(error);
    };
    worker.on('message', (reply: TaskReply) => take(reply, thread.waiting.get(reply.id)));
    worker.on('error', lose).on('exit', () => lose(new Error('the worker thread ended')));
    this.threads.add(thread);
    return thread;
  }
}

function take(reply: TaskReply, waiting: Waiting | undefined): void {
  if ('progress' in reply) waiting?.onProgress(...reply.progress);
  else if ('log' in reply) waiting?.log(...reply.log);
  else if ('result' in reply) waiting?.resolve(reply.result);
  else waiting?.reject(reply.kind ? new FAILURES[reply.kind](String(reply.error)) : reply.error);
}
