import type { Review, UnlistedRecord } from '../../contract/dashboard/records.js';
import { lineageOf } from '../../core/domain.js';
import { describeHold } from '../../core/guard.js';
import { isoTime } from '../../core/time.js';
import { countOpenAppeals, openAppeals } from '../../store/appeals.js';
import { namedEvidenceAbout } from '../../store/evidence.js';
import type { Session } from '../../store/store.js';
import type { Appeal, Unlisted } from '../../store/tables.js';
import { activeThreats } from '../../store/threats.js';
import { countWaiting, waitingForReview } from '../../store/unlisted.js';

const SHOWN = 50;

export async function reviewCounts(session: Session, search: string): Promise<Review['counts']> {
  return {
    appeals: await countOpenAppeals(session, search),
    held: await countWaiting(session, 'held', search),
    hints: await countWaiting(session, 'hints', search),
  };
}

export async function reviewQueue(
  session: Session,
  search: string,
): Promise<Omit<Review, 'appeals'> & { appeals: (Appeal & { parents: string[] })[] }> {
  const withParents = async (appeal: Appeal) => ({
    ...appeal,
    parents: (await activeThreats(session, lineageOf(appeal.domain).slice(1))).map(({ domain }) => domain),
  });
  const waiting = async (kind: 'held' | 'hints'): Promise<UnlistedRecord[]> =>
    Promise.all((await waitingForReview(session, kind, search, SHOWN)).map((name) => recordOf(session, name)));
  return {
    counts: await reviewCounts(session, search),
    appeals: await Promise.all((await openAppeals(session, search, SHOWN)).map(withParents)),
    held: await waiting('held'),
    hints: await waiting('hints'),
  };
}

async function recordOf(
  session: Session,
  { domain, type, score, reason, because, since }: Unlisted,
): Promise<UnlistedRecord> {
  const [first] = reason === 'weak' ? await namedEvidenceAbout(session, domain) : [];
  const why =
    reason === 'weak'
      ? `${first?.name}: ${first?.reason ?? 'too weak to list alone'}`
      : describeHold(domain, { reason, because });
  return { domain, type, score, why, since: isoTime(since) };
}
