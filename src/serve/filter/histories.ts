// A node keeps the lookups that it resolves in one folder for each profile, laid out like a sensor's state directory.
import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { USUAL_HISTORY } from '../../core/resolving.js';
import { HOUR } from '../../core/time.js';
import type { Replica } from '../../replica/replica.js';
import { lockState, StateInUse } from '../../sensor/state.js';

const FOLDER = 'resolver';
/** With the store in PostgreSQL, several nodes on one machine may share a data directory. Each locks its own folder. */
const MOST_FOLDERS = 32;

export function claimHistoryFolder(data: string): { directory: string; release(): void } {
  for (let number = 1; ; number++) {
    const directory = join(data, number === 1 ? FOLDER : `${FOLDER}-${number}`);
    try {
      return { directory, release: lockState(directory) };
    } catch (error) {
      if (!(error instanceof StateInUse) || number === MOST_FOLDERS) throw error;
    }
  }
}

/** Deletes the histories of removed profiles, and histories that have expired while the resolver was off. */
export async function dropUnusedHistories(data: string, replica: Replica, now: number): Promise<void> {
  const namesIn = (directory: string): Promise<string[]> => readdir(directory).catch(() => []);
  for (const folder of (await namesIn(data)).filter((name) => new RegExp(`^${FOLDER}(?:-\\d+)?$`).test(name))) {
    for (const id of (await namesIn(join(data, folder))).filter((name) => name.startsWith('prf_'))) {
      const path = join(data, folder, id);
      const profile = replica.known.profiles.get(id);
      const usedAt = (await stat(path).catch(() => undefined))?.mtimeMs ?? now;
      const kept = Math.max(HOUR, profile?.history ?? USUAL_HISTORY);
      if (!profile || Math.min(now, replica.state.certainUntil) - usedAt > kept)
        await rm(path, { recursive: true, force: true });
    }
  }
}
