import { normalise } from '../../src/core/normalise.js';
import { withList } from './world.js';

/** What a file's reader and the normaliser make of it. What its source took back is in `revoked`, not `entries`. */
export function read(content, format = undefined) {
  return withList(
    content,
    async (reading) => {
      const entries = [];
      const revoked = [];
      const skipped = [];
      for await (const batch of reading.entries) {
        for (const entry of batch) {
          const result = entry.skip ? { kind: 'rejected', reason: entry.skip } : normalise(entry.value);
          if (result.kind === 'rejected') skipped.push(result.reason);
          else (entry.revoked ? revoked : entries).push({ ...entry, value: result.subject });
        }
      }
      return {
        format: reading.format,
        entries,
        names: entries.filter((entry) => !entry.doubt && !entry.sparesHost).map((entry) => entry.value),
        revoked,
        skipped,
        notes: [...reading.notes],
      };
    },
    format,
  );
}
