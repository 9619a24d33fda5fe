import type { ThreatType } from './threat.js';
import { DAY } from './time.js';

/** How far a source is trusted. A withdrawn source's evidence doesn't count, and is being deleted. */
export type Standing = 'operator' | 'member' | 'unapproved' | 'withdrawn';

/** The numbers behind scoring and ageing. Each is a setting. */
export interface Policy {
  threshold: number;
  defaultConfidence: number;
  /**
   * Evidence at or below this confidence is a hint. Hints alone never list a name, and together add at most this much.
   */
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

type PolicyName =
  | 'threshold'
  | 'default-confidence'
  | 'hint-ceiling'
  | `trust-${keyof Policy['trust']}`
  | `lifetime-${keyof Policy['lifetime']}`;

/** Some of a policy's numbers, by the names of their flags. */
export type PolicyValues = Partial<Record<PolicyName, number>>;

/** Builds a policy from the defaults, overridden by each layer in turn. */
export function policyFrom(...layers: PolicyValues[]): Policy {
  const values: Record<string, number | undefined> = Object.assign({}, ...layers);
  const group = <Group extends Record<string, number>>(prefix: string, defaults: Group): Group =>
    Object.fromEntries(
      Object.entries(defaults).map(([name, value]) => [name, values[`${prefix}-${name}`] ?? value]),
    ) as Group;
  return {
    threshold: values.threshold ?? DEFAULT_POLICY.threshold,
    defaultConfidence: values['default-confidence'] ?? DEFAULT_POLICY.defaultConfidence,
    hintCeiling: values['hint-ceiling'] ?? DEFAULT_POLICY.hintCeiling,
    trust: group('trust', DEFAULT_POLICY.trust),
    lifetime: group('lifetime', DEFAULT_POLICY.lifetime),
  };
}
