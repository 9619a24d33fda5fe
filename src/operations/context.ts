import type { Evidence } from '../core/evidence.js';
import { Failure } from '../core/failure.js';
import type { Ingest } from '../ingest/ingest.js';
import { judgeAmended } from '../ingest/judge.js';

/**
 * Approves the context, such as families and tags, that members have reported for a value, so that other users can see
 * it. Any context that they report later needs a new approval.
 */
export function approveContext({ transactions }: Ingest, value: string): Promise<void> {
  return transactions.run(async (transaction) => {
    let approved = 0;
    await judgeAmended(transaction, value, (item): Evidence => {
      if (item.standing === 'operator' || !item.details?.context) return item;
      approved++;
      return { ...item, details: { ...item.details, approved: item.details.context } };
    });
    if (approved === 0) throw new Failure(`No member has given context for ${value}, so there is nothing to approve.`);
  });
}
