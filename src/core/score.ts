import { isHint, type SourcedEvidence } from './evidence.js';
import { type Policy, trustIn } from './policy.js';
import type { ThreatType } from './threat.js';

export interface Score {
  /** 0 to 1, rounded to two decimals. */
  value: number;
  /** Whether the unrounded value reaches the threshold. */
  lists: boolean;
  /** That of the strongest evidence. */
  type: ThreatType;
  firstSeen: number;
}

export function weightOf(evidence: SourcedEvidence, policy: Policy): number {
  return trustIn(evidence.standing, policy) * evidence.confidence;
}

/** Evidence that has not ended, from a source that is believed at all. */
export function isLive(
  evidence: Pick<SourcedEvidence, 'expiresAt' | 'standing'>,
  now: number,
  policy: Policy,
): boolean {
  return evidence.expiresAt > now && trustIn(evidence.standing, policy) > 0;
}

/** Combines each owner's strongest live evidence as independent chances. Nothing when none is live. */
export function score(evidence: readonly SourcedEvidence[], now: number, policy: Policy): Score | undefined {
  const live = evidence
    .filter((item) => isLive(item, now, policy))
    .sort((a, b) => weightOf(b, policy) - weightOf(a, policy) || a.sourceId - b.sourceId);
  const strongest = live[0];
  if (!strongest) return undefined;

  const owners = new Set<string>();
  let doubt = 1;
  let hintDoubt = 1;
  let firstSeen = now;
  for (const item of live) {
    firstSeen = Math.min(firstSeen, item.firstSeen);
    if (owners.has(item.owner)) continue;
    owners.add(item.owner);
    if (isHint(item, policy)) hintDoubt *= 1 - weightOf(item, policy);
    else doubt *= 1 - weightOf(item, policy);
  }
  const value = 1 - doubt * Math.max(hintDoubt, 1 - policy.hintCeiling);
  // The margin keeps a product that is 0.5 on paper from falling short in binary.
  const lists = doubt < 1 && value + 1e-9 >= policy.threshold;
  return { value: Math.round(value * 100) / 100, lists, type: strongest.type, firstSeen };
}
