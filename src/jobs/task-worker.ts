// The entry point of a task thread. task-threads.ts starts the thread and sends it tasks.

import { parentPort, workerData } from 'node:worker_threads';
import { Failure } from '../core/failure.js';
import { createIngest, type Ingest } from '../ingest/ingest.js';
import { openStore } from '../store/open.js';
import type { TaskOrder, TaskReply } from './task-threads.js';
import { classNameOf } from './task-threads.js';
import { runTask, type TaskName } from './tasks.js';

const running = new Map<number, AbortController>();
let opening: Promise<Ingest> | undefined;

function reply(message: TaskReply): void {
  parentPort?.postMessage(message);
}

async function open(): Promise<Ingest> {
  try {
    return createIngest(await openStore(workerData), Date.now);
  } catch (error) {
    opening = undefined;
    throw error;
  }
}

async function run(id: number, name: TaskName, input: unknown): Promise<void> {
  const stopping = new AbortController();
  running.set(id, stopping);
  try {
    opening ??= open();
    const result = await runTask(await opening, name, input, {
      signal: stopping.signal,
      onProgress: (...progress) => reply({ id, progress }),
      log: (...log) => reply({ id, log }),
    });
    reply({ id, result });
  } catch (error) {
    reply(error instanceof Failure ? { id, error: error.message, kind: classNameOf(error) } : { id, error });
  }
  running.delete(id);
}

parentPort?.on('message', async (order: TaskOrder) => {
  if (order === 'end') {
    await (await opening)?.store.close();
    parentPort?.close();
  } else if ('abort' in order) running.get(order.id)?.abort();
  else await run(order.id, order.name, order.input);
});
