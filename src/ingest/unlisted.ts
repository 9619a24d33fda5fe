import { type Audience, BIT_OF } from '../core/audience.js';
import { canBeReleased } from '../core/hold.js';
import { kindOf } from '../core/kinds/index.js';
import { evidenceNeedsReview } from '../core/review.js';
import { addAskedFromAlerts } from '../store/asked-names.js';
import { witnessesAmong } from '../store/sources.js';
import type { Unlisted } from '../store/tables/threats.js';
import { deleteUnlisted, takeDismissals, URGENCY, unlistedAmong, wasListed } from '../store/unlisted.js';
import type { Judgement } from './judge.js';
import type { Transaction } from './transaction.js';

/** Updates the table of held and weak values, from which the review queue is drawn, to match new verdicts. */
export async function updateUnlisted(
  { session, now, notes }: Transaction,
  judgements: readonly Judgement[],
  judgedBefore: string[],
): Promise<void> {
  const before = new Map((await unlistedAmong(session, judgedBefore)).map((row) => [row.value, row]));
  const unlisted: Unlisted[] = [];
  const dismissedFor = await takeDismissals(
    session,
    judgements.flatMap(({ value, removed, verdicts }) =>
      removed && verdicts.internal.outcome !== 'listed' ? value : [],
    ),
  );
  const witnesses = await witnessesAmong(session, sourcesOfUnlisted(judgements));
  const delisted: string[] = [];
  for (const { value, verdicts, removed } of judgements) {
    // A name can be listed for the internal audience while a sensor's hourly limit holds it back from the public.
    const verdict =
      verdicts.public.outcome === 'held' && verdicts.internal.outcome !== 'held' ? verdicts.public : verdicts.internal;
    if (verdict.outcome === 'listed' || verdict.outcome === 'unknown') continue;
    const kind = kindOf(value);
    if (verdict.outcome === 'weak' && kind.waitsForReview?.(verdict.score.counted) === false) continue;
    const why = verdict.outcome === 'held' ? verdict.hold : ({ reason: 'weak', because: value } as const);
    const bit = (audience: Audience): number => (verdicts[audience].outcome === 'held' ? BIT_OF[audience] : 0);
    const heldFor = (bit('public') | bit('internal')) as Unlisted['heldFor'];
    // A name that comes off the list goes back into review, unless it was dismissed earlier for the same reason.
    const earlier = removed ? undefined : before.get(value);
    const { since = now, dismissed = dismissedFor.get(value) === why.reason ? 1 : 0 } = earlier ?? {};
    const heldAs = removed || (earlier && wasListed(earlier)) ? 'wasListed' : 'held';
    const urgency =
      URGENCY[why.reason === 'weak' ? 'weak' : canBeReleased(why) ? heldAs : 'allowed'] +
      (evidenceNeedsReview(verdict, witnesses) ? URGENCY.needsReview : 0);
    if (removed && urgency !== URGENCY.allowed) delisted.push(value);
    unlisted.push({
      kind: kind.name,
      value,
      rank: 0,
      ...why,
      urgency,
      type: verdict.score.type,
      score: verdict.score.value,
      since,
      dismissed,
      heldFor,
    });
    if (heldFor !== (before.get(value)?.heldFor ?? 0)) notes.held.push([value, heldFor]);
    before.delete(value);
  }
  for (const { value, heldFor } of before.values()) if (heldFor) notes.held.push([value, 0]);
  const listed = new Set(
    judgements.flatMap(({ value, verdicts }) =>
      before.get(value)?.dismissed && verdicts.internal.outcome === 'listed' ? value : [],
    ),
  );
  await session.upsert(
    'dismissals',
    [...before.values()].flatMap(({ value, reason }) => (listed.has(value) ? { value, reason } : [])),
  );
  await session.upsert('unlisted', unlisted);
  await deleteUnlisted(session, [...before.keys()]);
  await addAskedFromAlerts(session, delisted, now);
}

/** The ids of the sources that have evidence about the values that are held or weak. */
function sourcesOfUnlisted(judgements: readonly Judgement[]): number[] {
  const ids = new Set<number>();
  for (const { verdicts } of judgements) {
    const { internal } = verdicts;
    if (internal.outcome === 'unknown' || (internal.outcome === 'listed' && verdicts.public.outcome !== 'held'))
      continue;
    for (const { sourceId } of internal.score.counted) ids.add(sourceId);
  }
  return [...ids];
}
