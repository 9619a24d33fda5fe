import type { Policy, Standing } from './policy.js';
import type { ThreatType } from './threat.js';

/** One normalised claim: this domain or address is of this type. */
export interface Report {
  subject: string;
  type: ThreatType;
  confidence?: number;
  /** The earliest date that the source states. */
  firstSeen?: number;
  /** When a sensor saw it. Evidence ages from its receipt all the same. */
  lastSeen?: number;
  /** Addresses that the source ties to a domain. */
  addresses: readonly string[];
  /** An innocent site that was broken into. */
  compromised?: boolean;
  reason?: string;
}

/** What is kept of one source's reports about one subject. */
export interface Evidence {
  subject: string;
  sourceId: number;
  type: ThreatType;
  confidence: number;
  compromised: 0 | 1;
  /** Came from a sensor past its hourly listings, and counts for nothing until it is released. */
  overLimit: 0 | 1;
  firstSeen: number;
  lastSeen: number;
  expiresAt: number;
  reason: string | null;
}

/** Evidence with what scoring needs to know of its source. */
export interface SourcedEvidence extends Evidence {
  owner: string;
  standing: Standing;
}

const COMPROMISED_FACTOR = 0.75;

export function lifetimeOf(claim: { type: ThreatType; compromised?: boolean | 0 | 1 }, policy: Policy): number {
  return claim.compromised ? policy.lifetime.compromised : policy.lifetime[claim.type];
}

export function evidenceFrom(report: Report, sourceId: number, now: number, policy: Policy): Evidence {
  const confidence = report.confidence ?? policy.defaultConfidence;
  return {
    subject: report.subject,
    sourceId,
    type: report.type,
    confidence: report.compromised ? confidence * COMPROMISED_FACTOR : confidence,
    compromised: report.compromised ? 1 : 0,
    overLimit: 0,
    firstSeen: Math.floor(Math.min(report.firstSeen ?? now, now)),
    lastSeen: report.lastSeen ?? now,
    expiresAt: now + lifetimeOf(report, policy),
    reason: report.reason ?? null,
  };
}

export function isHint(evidence: Evidence, policy: Policy): boolean {
  return evidence.confidence <= policy.hintCeiling;
}

/** Adds newer evidence from the same source, never lowering or shortening what was there. */
export function mergeEvidence(older: Evidence, newer: Evidence, policy: Policy): Evidence {
  // An attacker chooses hints, so they must not keep a real claim alive.
  if (isHint(newer, policy) && !isHint(older, policy)) return older;
  return {
    ...(newer.confidence > older.confidence ? newer : older),
    firstSeen: Math.min(older.firstSeen, newer.firstSeen),
    lastSeen: Math.max(older.lastSeen, newer.lastSeen),
    expiresAt: Math.max(older.expiresAt, newer.expiresAt),
  };
}
