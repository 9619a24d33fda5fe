import { DAY } from './time.js';

export const THREAT_TYPES = ['phishing', 'malware', 'botnet', 'exploit', 'crawler'] as const;
export type ThreatType = (typeof THREAT_TYPES)[number];

/** How a threat ends. `expired` means that it aged out or left its feed, and `retracted` that the listing was wrong. */
export type FinalStatus = 'expired' | 'retracted';
export type ThreatStatus = 'active' | FinalStatus;

/** How long an ended threat stays in its name's history. */
export const HISTORY_KEPT: number = 90 * DAY;

export function isThreatType(text: string): text is ThreatType {
  return (THREAT_TYPES as readonly string[]).includes(text);
}

export function perType<Value>(pick: (type: ThreatType) => Value): Record<ThreatType, Value> {
  return Object.fromEntries(THREAT_TYPES.map((type) => [type, pick(type)])) as Record<ThreatType, Value>;
}
