import { normalise } from '../../src/core/normalise.js';
import { withList } from './world.js';

/** What a file's reader and the normaliser make of it. */
export function read(content, format = undefined) {
  return withList(
    content,
    async (reading) => {
      const entries = [];
      const skipped = [];
      for await (const batch of reading.entries) {
        for (const entry of batch) {
          const result = entry.skip ? { kind: 'rejected', reason: entry.skip } : normalise(entry.value);
          if (result.kind === 'rejected') skipped.push(result.reason);
          else entries.push({ ...entry, value: result.subject });
        }
      }
      return {
        format: reading.format,
        entries,
        names: entries.map((entry) => entry.value),
        skipped,
        notes: [...reading.notes],
      };
    },
    format,
  );
}
