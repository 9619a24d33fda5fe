import type { ThreatType } from './threat.js';
import { DAY } from './time.js';

/** How far a source is believed. A withdrawn source's evidence is on its way out. */
export type Standing = 'operator' | 'member' | 'unapproved' | 'withdrawn';

/** The numbers behind scoring and ageing. Each is a setting. */
export interface Policy {
  threshold: number;
  defaultConfidence: number;
  /** Evidence at or below this confidence is a hint, and all hints together count this much at most. */
  hintCeiling: number;
  trust: Record<'operator' | 'member', number>;
  lifetime: Record<ThreatType | 'compromised' | 'link' | 'feed', number>;
}

export const DEFAULT_POLICY: Policy = {
  threshold: 0.5,
  defaultConfidence: 0.8,
  hintCeiling: 0.3,
  trust: { operator: 0.9, member: 0.4 },
  lifetime: {
    phishing: 14 * DAY,
    malware: 45 * DAY,
    botnet: 45 * DAY,
    exploit: 30 * DAY,
    crawler: 30 * DAY,
    compromised: 7 * DAY,
    link: 14 * DAY,
    feed: 14 * DAY,
  },
};

export function trustIn(standing: Standing, policy: Policy): number {
  return standing === 'operator' || standing === 'member' ? policy.trust[standing] : 0;
}
