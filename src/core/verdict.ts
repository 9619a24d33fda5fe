import type { SourcedEvidence } from './evidence.js';
import type { Guard, Hold } from './guard.js';
import type { Policy } from './policy.js';
import { type Score, score } from './score.js';

export type Verdict =
  { outcome: 'listed' | 'weak'; score: Score } | { outcome: 'held'; score: Score; hold: Hold } | { outcome: 'unknown' };

/** Guards, then scores: what a domain's evidence amounts to now. */
export function verdictOn(
  domain: string,
  evidence: readonly SourcedEvidence[],
  { guard, policy, now }: { guard: Guard; policy: Policy; now: number },
): Verdict {
  const whole = score(evidence, now, policy);
  if (!whole) return { outcome: 'unknown' };

  const hold = guard.check(domain);
  if (hold) return { outcome: 'held', score: whole, hold };

  const withinLimits = evidence.filter((item) => !item.overLimit);
  const counted = withinLimits.length === evidence.length ? whole : score(withinLimits, now, policy);
  if (counted?.lists) return { outcome: 'listed', score: counted };
  if (whole.lists) return { outcome: 'held', score: whole, hold: { reason: 'sensor limit', because: domain } };
  return { outcome: 'weak', score: whole };
}
