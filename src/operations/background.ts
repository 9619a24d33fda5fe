import type { Ingest } from '../ingest/ingest.js';
import { perform } from './admin/perform.js';

/** Work that can take longer as the store grows. It runs on another thread, so its input and output are plain data. */
export const LONG_OPERATIONS = { perform };

export type Task = (ingest: Ingest, input: never, oversight: never) => Promise<unknown>;

export interface TaskProgress {
  phase: string;
  done: number;
  total?: number;
}

/** Runs tasks away from the thread that serves requests. */
export interface Background<Tasks extends Record<string, Task> = typeof LONG_OPERATIONS> {
  run<Name extends keyof Tasks & string>(
    name: Name,
    input: Parameters<Tasks[Name]>[1],
  ): Promise<Awaited<ReturnType<Tasks[Name]>>>;
  progress(): TaskProgress[];
}
