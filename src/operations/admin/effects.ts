import { batchesOf, distinct } from '../../core/collections.js';
import { coversOf, intendedValue } from '../../core/kinds/index.js';
import { giveWay } from '../../core/pages.js';
import { SCANNED_AT_ONCE } from '../../ingest/sweep.js';
import { JOB_BATCH_SIZE } from '../../ingest/transaction.js';
import { subjectIdsBelow } from '../../store/evidence.js';
import { guardFor } from '../../store/guard-rules.js';
import { readState } from '../../store/state.js';
import { activeOfSubjects, activeThreats } from '../../store/threats.js';
import type { Handlers } from './handler.js';

const MOST_NAMED = 10;

export const effectHandlers = {
  async effects(input, { ingest: { store }, oversight }) {
    const domain = intendedValue(input.domain);
    const above = distinct((await activeThreats(store, coversOf(domain))).map((threat) => threat.value));
    const below = new Set<string>();
    const { lastSubjectId } = await readState(store);
    for (let after = 0; after < lastSubjectId; after += SCANNED_AT_ONCE) {
      for (const ids of batchesOf(await subjectIdsBelow(store, domain, after, after + SCANNED_AT_ONCE), JOB_BATCH_SIZE))
        for (const threat of await activeOfSubjects(store, ids))
          if (threat.value !== domain && coversOf(threat.value).includes(domain)) below.add(threat.value);
      await giveWay(oversight.signal);
    }
    return {
      domain,
      listed: above.includes(domain),
      released: (await guardFor(store, [domain])).isReleased(domain),
      listed_parents: above.filter((name) => name !== domain),
      listed_subdomains: [...below].slice(0, MOST_NAMED),
      listed_subdomain_count: below.size,
    };
  },
} satisfies Partial<Handlers>;
