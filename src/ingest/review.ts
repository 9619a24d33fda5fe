import { Failure } from '../core/failure.js';
import { DAY } from '../core/time.js';
import { dropAppealsDecidedBefore, findAppeal, openAppealsFor } from '../store/appeals.js';
import type { Session } from '../store/store.js';
import type { Appeal } from '../store/tables.js';
import { dismissUnlisted, unlistedAmong } from '../store/unlisted.js';
import { allowIn, releaseIn } from './allow.js';
import type { Ledger } from './transaction.js';
import { importSource } from './sources.js';
import { submit } from './submit.js';

const SOURCE = 'review';
const DECISIONS_KEPT: number = 365 * DAY;

/** The operator's word that a held or weak name is a threat. */
export function listAfterReview(ledger: Ledger, domain: string): Promise<void> {
  return ledger.write(async (step) => {
    const [unlisted] = await unlistedAmong(step.session, [domain]);
    if (!unlisted) throw new Failure(`${domain} is not waiting for review.`);
    if (unlisted.reason !== 'weak' && (await releaseIn(ledger, step, domain))?.verdict.outcome === 'listed') return;
    const report = {
      subject: domain,
      type: unlisted.type,
      confidence: 1,
      addresses: [],
      reason: 'confirmed in review',
    };
    await submit(step, await importSource(step, SOURCE), [report]);
  });
}

/** They stay as they are, and leave the queue. */
export function dismiss({ store }: Ledger, domains: readonly string[]): Promise<void> {
  return store.write((session) => dismissUnlisted(session, domains));
}

/** Approving allows the name for good, which settles the other appeals for it too. */
export function decideAppeal(
  ledger: Ledger,
  { id, status, answer }: Pick<Appeal, 'id' | 'status' | 'answer'>,
): Promise<Appeal> {
  return ledger.write(async (step) => {
    const appeal = await findAppeal(step.session, 'id', id);
    if (appeal?.status !== 'open') throw new Failure('This appeal has been decided already.');
    if (status === 'approved') await allowIn(ledger, step, appeal.domain);
    const settled = status === 'approved' ? await openAppealsFor(step.session, appeal.domain) : [appeal];
    const decided = settled.map((each) => ({
      ...each,
      status,
      answer: each.id === id ? answer : '',
      decidedAt: step.now,
    }));
    await step.session.upsert('appeals', decided);
    return appeal;
  });
}

export function dropOldAppeals(session: Session, now: number): Promise<void> {
  return dropAppealsDecidedBefore(session, now - DECISIONS_KEPT);
}
