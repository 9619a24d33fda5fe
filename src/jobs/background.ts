import { setMaxListeners } from 'node:events';
import type { Logger } from 'pino';
import type { Background, TaskProgress } from '../operations/background.js';
import type { TASKS, TaskName, TaskOversight } from './tasks.js';

type Tasks = typeof TASKS;

/** Runs a task, either on a worker thread or on the calling thread. */
export type Executor = (name: TaskName, input: unknown, oversight: TaskOversight) => Promise<unknown>;

/** Keeps track of a node's running tasks, so that their progress can be shown and they can be stopped together. */
export class BackgroundTasks implements Background<Tasks> {
  private readonly running = new Map<Promise<unknown>, { progress?: TaskProgress }>();
  private readonly stopping = new AbortController();

  constructor(
    private readonly execute: Executor,
    private readonly log: Logger,
  ) {
    setMaxListeners(0, this.stopping.signal);
  }

  run<Name extends TaskName>(name: Name, input: Parameters<Tasks[Name]>[1]): Promise<Awaited<ReturnType<Tasks[Name]>>> {
    const state: { progress?: TaskProgress } = {};
    const onProgress = (phase: string, done: number, total?: number): void => {
      state.progress = { phase, done, total };
    };
    const log: TaskOversight['log'] = (level, fields, message) => this.log[level](fields, message);
    const task = this.execute(name, input, { signal: this.stopping.signal, onProgress, log }).finally(() =>
      this.running.delete(task),
    );
    this.running.set(task, state);
    return task as Promise<Awaited<ReturnType<Tasks[Name]>>>;
  }

  progress(): TaskProgress[] {
    return [...this.running.values()].flatMap(({ progress }) => progress ?? []);
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await Promise.allSettled(this.running.keys());
  }
}
