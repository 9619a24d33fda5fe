import type { Evidence } from './evidence.js';
import { canBeReleased, isSoft, OWNERS_TO_CONFIRM } from './hold.js';
import type { Verdict } from './verdict.js';

/** The ids of the sources that report at first hand, unlike feeds and imported files. */
export type Witnesses = ReadonlyMap<number, 'sensor' | 'visitor'>;

export function witnessAmong(evidence: readonly Evidence[], witnesses: Witnesses): 'sensor' | 'visitor' | undefined {
  const kinds = evidence.map(({ sourceId }) => witnesses.get(sourceId));
  return kinds.includes('visitor') ? 'visitor' : kinds.find(Boolean);
}

/** Whether the evidence alone puts an unlisted value in the review queue. A lookup can also do so: see store/asked-names.ts. */
export function evidenceNeedsReview(
  verdict: Extract<Verdict, { outcome: 'held' | 'weak' }>,
  witnesses: Witnesses,
): boolean {
  if (verdict.outcome === 'held' && !canBeReleased(verdict.hold)) return false;
  if (witnessAmong(verdict.score.counted, witnesses)) return true;
  // Independent sources call the value a threat, while a protection list calls it innocent.
  return verdict.outcome === 'held' && !isSoft(verdict.hold) && verdict.score.owners >= OWNERS_TO_CONFIRM;
}
