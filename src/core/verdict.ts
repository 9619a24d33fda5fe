import { type Audience, isVisibleTo } from './audience.js';
import type { Evidence } from './evidence.js';
import type { Guard } from './guard.js';
import { type Hold, isSoft, OWNERS_TO_CONFIRM } from './hold.js';
import { kindOf } from './kinds/index.js';
import type { Proviso } from './kinds/kind.js';
import type { Policy } from './policy.js';
import { type Score, score } from './score.js';

export type Verdict =
  | { outcome: 'listed'; score: Score; proviso: Proviso }
  | { outcome: 'weak'; score: Score }
  | { outcome: 'held'; score: Score; hold: Hold }
  | { outcome: 'unknown' };

export interface Rules {
  guard: Guard;
  policy: Policy;
  now: number;
}

/** Scores a value's evidence and applies the guard, to decide whether the value is listed now. */
export function verdictOn(value: string, evidence: readonly Evidence[], { guard, policy, now }: Rules): Verdict {
  const whole = score(evidence, now, policy);
  if (!whole) return { outcome: 'unknown' };

  const { hold, proviso } = guard.rule(value, whole.counted);
  const withinLimits = evidence.filter((item) => !item.overLimit);
  const counted = withinLimits.length === evidence.length ? whole : score(withinLimits, now, policy);
  if (hold && !(isSoft(hold) && (counted?.owners ?? 0) >= OWNERS_TO_CONFIRM))
    return { outcome: 'held', score: whole, hold };
  if (counted?.lists) {
    counted.type = kindOf(value).typeOf?.(counted, proviso, policy) ?? counted.type;
    return { outcome: 'listed', score: counted, proviso };
  }
  if (whole.lists) return { outcome: 'held', score: whole, hold: { reason: 'sensor limit', because: value } };
  return { outcome: 'weak', score: whole };
}

/** The verdict for each audience. If no evidence is internal, both get the same object. */
export function verdictsOn(value: string, evidence: readonly Evidence[], rules: Rules): Record<Audience, Verdict> {
  const internal = verdictOn(value, evidence, rules);
  const isPublic = (item: Evidence): boolean => isVisibleTo(item, 'public');
  return {
    internal,
    public: evidence.every(isPublic) ? internal : verdictOn(value, evidence.filter(isPublic), rules),
  };
}
