import { confidenceOf, type Evidence, isHint } from './evidence.js';
import { type Policy, trustIn } from './policy.js';
import type { ThreatType } from './threat.js';

export interface Score {
  /** 0 to 1, rounded to two decimals. */
  value: number;
  /** Whether the unrounded value reaches the threshold. */
  lists: boolean;
  /** How many independent owners give evidence that is stronger than a hint (see `Policy.hintCeiling`). */
  owners: number;
  /** The type of the strongest evidence. */
  type: ThreatType;
  firstSeen: number;
  /** The live evidence, the strongest first. */
  counted: Evidence[];
}

export function weightOf(evidence: Evidence, policy: Policy): number {
  return trustIn(evidence.standing, policy) * confidenceOf(evidence, policy);
}

/** Whether evidence still counts: it has not expired, and the policy's trust in its source is above 0. */
export function isLive(evidence: Pick<Evidence, 'expiresAt' | 'standing'>, now: number, policy: Policy): boolean {
  return evidence.expiresAt > now && trustIn(evidence.standing, policy) > 0;
}

/** Combines each owner's strongest live evidence as independent probabilities. Returns undefined if none is live. */
export function score(evidence: readonly Evidence[], now: number, policy: Policy): Score | undefined {
  const live = evidence
    .filter((item) => isLive(item, now, policy))
    .sort((a, b) => weightOf(b, policy) - weightOf(a, policy) || a.sourceId - b.sourceId || a.internal - b.internal);
  const strongest = live[0];
  if (!strongest) return undefined;

  const firstSeen = live.reduce((first, item) => Math.min(first, item.firstSeen), now);
  let best = combine(live, policy);
  if (live.length > 1 && live.some(isCopier)) {
    // If a feed copies two others, counting that feed first would hide that the two agree. So the evidence is scored
    // again with the copying feeds last, and the higher result is used.
    const other = combine(
      live.toSorted((a, b) => Number(isCopier(a)) - Number(isCopier(b))),
      policy,
    );
    best = { value: Math.max(best.value, other.value), owners: Math.max(best.owners, other.owners) };
  }
  const { value, owners } = best;
  const lists = isEnough(best, policy);
  return { value: Math.round(value * 100) / 100, lists, owners, type: strongest.type, firstSeen, counted: live };
}

export function isEnough({ value, owners }: { value: number; owners: number }, policy: Policy): boolean {
  // The margin stops floating-point error from failing a score that exactly equals the threshold.
  return owners > 0 && value + 1e-9 >= policy.threshold;
}

function isCopier({ owner, details }: Evidence): boolean {
  return owner.includes(' ') || (details?.origins?.length ?? 0) > 1;
}

/** A claim from another Reefbell also has that service as an owner, so it counts once however many routes it takes. */
function ownersOf({ owner, details }: Evidence): string[] {
  const own = owner.includes(' ') ? owner.split(' ') : [owner];
  return details?.origins ? [...own, ...details.origins.map(({ via }) => `service:${via[0]}`)] : own;
}

/** Combines evidence in the order given, and skips any that shares an owner with earlier evidence. */
export function combine(live: readonly Evidence[], policy: Policy): { value: number; owners: number } {
  const seen = new Set<string>();
  let owners = 0;
  let doubt = 1;
  let hintDoubt = 1;
  for (const item of live) {
    const own = ownersOf(item);
    if (own.some((owner) => seen.has(owner))) continue;
    for (const owner of own) seen.add(owner);
    if (isHint(item, policy)) hintDoubt *= 1 - weightOf(item, policy);
    else {
      doubt *= 1 - weightOf(item, policy);
      owners++;
    }
  }
  return { value: 1 - doubt * Math.max(hintDoubt, 1 - policy.hintCeiling), owners };
}
