import { isFor, isVisibleTo } from '../core/audience.js';
import type { Report } from '../core/claim.js';
import { Failure } from '../core/failure.js';
import type { Oversight } from '../core/progress.js';
import { score } from '../core/score.js';
import { DAY } from '../core/time.js';
import { narrows, strictest, type Tlp } from '../core/tlp.js';
import { campaignsOfNames, hintsFor } from '../ingest/campaigns/hints.js';
import type { Ingest } from '../ingest/ingest.js';
import { importSource } from '../ingest/sources.js';
import { submit } from '../ingest/submit.js';
import type { Transaction } from '../ingest/transaction.js';
import { tracesOf } from '../ingest/watches/traces.js';
import { dropAppealsDecidedBefore, findAppeal, openAppealsFor } from '../store/appeals.js';
import type { NamedHint } from '../store/campaign-hints.js';
import { deleteHints } from '../store/campaign-hints.js';
import { evidenceAbout } from '../store/evidence.js';
import { findSource, VISITORS_SOURCE } from '../store/sources.js';
import type { Session } from '../store/store.js';
import type { Appeal } from '../store/tables/access.js';
import { setDismissed, unlistedAmong } from '../store/unlisted.js';
import { allow, releaseIn } from './allow.js';

export type AppealDecision = Pick<Appeal, 'id' | 'status' | 'answer'>;

const SOURCE = 'review';
const DECISIONS_KEPT: number = 365 * DAY;

/**
 * Records the operator's decision that a held or weak value is a threat. If all the evidence for the value is internal,
 * the listing is internal too.
 */
export async function listAfterReview(transaction: Transaction, value: string, mayBeProtected: boolean): Promise<void> {
  const [unlisted] = await unlistedAmong(transaction.session, [value]);
  if (!unlisted)
    throw new Failure(
      `${value} is neither held nor weakly reported; "reefbell explain ${value}" shows where it stands.`,
    );
  if (unlisted.reason === 'protected' && !mayBeProtected)
    throw new Failure(
      `${value} is a top site or a platform, and listing it blocks all of it for everyone. If you mean that, run "reefbell held release ${value}".`,
    );
  if (unlisted.reason === 'own page' && !mayBeProtected)
    throw new Failure(
      `${value} looks like a page that all users of ${unlisted.because} need. If you mean to block it, run "reefbell held release ${value}".`,
    );
  await setDismissed(transaction.session, 'unlisted', [value], 0);
  if (unlisted.reason !== 'weak' && (await releaseIn(transaction, value))) return;
  const evidence = await evidenceAbout(transaction.session, value);
  // Visitors' reports are left out of public answers, but they are not secret, so they can lead to a public listing.
  const visitors = await findSource(transaction.session, VISITORS_SOURCE);
  const publicScore = score(
    evidence.filter((item) => isVisibleTo(item, 'public') || item.sourceId === visitors?.id),
    transaction.now,
    transaction.policy,
  );
  const marking = evidence.reduce<Tlp | undefined>((most, item) => strictest(most, item.details?.tlp), undefined);
  const report: Report = {
    subject: value,
    type: publicScore?.type ?? unlisted.type,
    confidence: 1,
    tlp: publicScore ? undefined : narrows(marking) ? marking : 'amber+strict',
    reason: 'confirmed in review',
  };
  await submit(transaction, await importSource(transaction, SOURCE), [report]);
}

/**
 * Records the operator's decision that some names which fit a campaign are threats. Returns the names that were still
 * waiting for review. A listing is public only if the public could have known both the name and the campaign.
 */
export async function listHints(transaction: Transaction, hints: readonly NamedHint[]): Promise<string[]> {
  const { session } = transaction;
  const waiting = new Set((await hintsFor(session, hints)).map(({ domain }) => domain));
  const names = [...waiting];
  const [traces, shared] = [await tracesOf(session, names), await campaignsOfNames(session, names, 'public')];
  const reports = hints.flatMap(({ domain, type, pattern }): Report[] => {
    const own = traces.get(domain) ?? [];
    // A device's lookup is left out of public answers, but like a visitor's report it is not secret.
    const isKnown = own.some(
      ({ audiences, kind, source }) =>
        isFor(audiences, 'public') ||
        (kind === 'seen' && source.kind === 'sensor' && source.audience === 'public') ||
        source.name === VISITORS_SOURCE,
    );
    const tlp = isKnown && shared.has(domain) ? undefined : 'amber+strict';
    return waiting.has(domain)
      ? [
          {
            subject: domain,
            type,
            confidence: 1,
            tlp,
            reason: `confirmed in review, as one of the campaign ${pattern}`,
          },
        ]
      : [];
  });
  if (reports.length > 0) await submit(transaction, await importSource(transaction, SOURCE), reports);
  await deleteHints(
    session,
    hints.map(({ domain }) => domain),
  );
  return names;
}

/** Approving an appeal allows the name permanently, which also settles any other open appeals for that name. */
export async function decideAppeal(
  ingest: Ingest,
  { id, status, answer }: AppealDecision,
  oversight: Oversight = {},
  onDeciding?: (appeal: Appeal) => void,
): Promise<Appeal> {
  const stillOpen = async (session: Session): Promise<Appeal> => {
    const appeal = await findAppeal(session, 'id', id);
    if (appeal?.status === 'open') return appeal;
    throw new Failure('This appeal has been decided already.');
  };
  async function decide({ session, now }: Transaction): Promise<void> {
    const appeal = await stillOpen(session);
    onDeciding?.(appeal);
    const settled = status === 'approved' ? await openAppealsFor(session, appeal.domain) : [appeal];
    await session.upsert(
      'appeals',
      settled.map((each) => ({ ...each, status, answer: each.id === id ? answer : '', decidedAt: now })),
    );
  }
  const appeal = await stillOpen(ingest.store);
  await (status === 'approved'
    ? allow(ingest, appeal.domain, { ...oversight, alongside: decide })
    : ingest.transactions.run(decide));
  return appeal;
}

export function dropOldAppeals(session: Session, now: number): Promise<void> {
  return dropAppealsDecidedBefore(session, now - DECISIONS_KEPT);
}
