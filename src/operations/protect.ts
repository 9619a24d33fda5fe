import type { GuardRule } from '../core/guard.js';
import type { Oversight } from '../core/progress.js';
import type { Ingest } from '../ingest/ingest.js';
import { owning } from '../ingest/own-work.js';
import { protect } from '../ingest/protect.js';
import { type Swept, sweepGuard } from '../ingest/sweep.js';

/** Changes a protection list, and returns the names that were unlisted or listed again as a result. */
export function changeProtection(
  ingest: Ingest,
  list: string,
  rules: readonly GuardRule[],
  mode: 'add' | 'replace',
  oversight: Oversight = {},
): Promise<Swept> {
  return owning(ingest, 'guard', oversight.signal, async () => {
    await protect(ingest, list, rules, mode, oversight);
    return sweepGuard(ingest, oversight.signal, oversight.onProgress);
  });
}
