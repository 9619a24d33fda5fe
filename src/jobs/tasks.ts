import type { Oversight } from '../core/progress.js';
import { learnCampaigns } from '../ingest/campaigns/learn.js';
import { fileSubjects } from '../ingest/file-subjects.js';
import type { Ingest } from '../ingest/ingest.js';
import { scanForWatches } from '../ingest/watches/scan.js';
import { LONG_OPERATIONS } from '../operations/background.js';
import { reachBySource, recount } from '../store/feed-worth.js';
import type { RoundOrder } from './feed-round.js';
import { MAINTENANCE, type MaintenanceJob } from './maintenance.js';
import { renewVersions } from './renewal.js';
import { dropHistory } from './retention.js';

/** A task may run on another thread, so it writes to the server's log through this interface. */
export interface TaskOversight extends Required<Oversight> {
  log(level: 'debug' | 'info' | 'warn', fields: Record<string, string>, message: string): void;
}

export const TASKS = {
  ...LONG_OPERATIONS,
  feedRound: async (ingest: Ingest, order: RoundOrder, oversight: TaskOversight) =>
    (await import('./feed-round.js')).runRound(ingest, order, oversight),
  maintenance: (ingest: Ingest, job: MaintenanceJob, { signal }: Oversight) => MAINTENANCE[job].run(ingest, signal),
  learnCampaigns: (ingest: Ingest, _input: undefined, oversight: Oversight) =>
    learnCampaigns(ingest, 'if due', oversight),
  scanForWatches: (ingest: Ingest, _input: undefined, oversight: Oversight) => scanForWatches(ingest, oversight),
  fileSubjects: (ingest: Ingest, _input: undefined, { signal }: Oversight) => fileSubjects(ingest, signal),
  recountFeeds: ({ store }: Ingest, _input: undefined, _oversight: Oversight) => recount(store, reachBySource),
  retention: (ingest: Ingest, _input: undefined, { signal }: Oversight) =>
    dropHistory(ingest, signal).then(() => renewVersions(ingest, signal)),
};

export type TaskName = keyof typeof TASKS;

export function runTask(ingest: Ingest, name: TaskName, input: unknown, oversight: TaskOversight): Promise<unknown> {
  return TASKS[name](ingest, input as never, oversight);
}
