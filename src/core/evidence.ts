import type { Audience } from './audience.js';
import type { Claim, Report } from './claim.js';
import { type Context, mergeContexts } from './context.js';
import type { Policy, Standing } from './policy.js';
import type { ThreatType } from './threat.js';
import { NEVER } from './time.js';
import { narrows, strictest } from './tlp.js';

/** The parts of a claim that most evidence lacks. */
export interface Details extends Pick<Claim, 'context' | 'tlp' | 'validUntil' | 'origins'> {
  /** A member's context, as it was when the operator approved it. */
  approved?: Context;
  /** For values that change hands, such as addresses: `lastSeen` is the feed's own date, not the time of a pull. */
  isDated?: true;
}

/** What scoring needs to know of a source. */
export interface SourceFacts {
  id: number;
  /**
   * Sources with the same owner don't corroborate each other. A feed that copies other feeds has their owners here too,
   * separated by spaces.
   */
  owner: string;
  /** For a feed, the confidence of entries that state none. Stated confidences are scaled in proportion. */
  feedConfidence?: number | null;
  standing: Standing;
  audience: Audience;
}

/** What is kept of one source's reports about one subject. */
export interface Evidence extends Omit<SourceFacts, 'id'> {
  subject: string;
  sourceId: number;
  /** A TLP marking made the evidence internal. It is stored apart from the same source's public evidence. */
  internal: 0 | 1;
  type: ThreatType;
  confidence: number;
  compromised: 0 | 1;
  /**
   * 1 if the evidence came from a sensor that was over its hourly limit. It can't list a value until it is released.
   */
  overLimit: 0 | 1;
  /** The evidence is in a feed, and lasts for as long as the feed includes it. */
  kept: 0 | 1;
  /** A hash of what the feed says about the subject, while the feed includes it. See ingest/fingerprint.ts. */
  fingerprint?: number | null;
  firstSeen: number;
  lastSeen: number;
  expiresAt: number;
  reason: string | null;
  details: Details | undefined;
}

/** A value of any kind, with all that is said of it. */
export interface Subject {
  id: number;
  name: string;
  evidence: Evidence[];
}

const COMPROMISED_FACTOR = 0.75;
const DEEP_URL_FACTOR = 0.85;

export function lifetimeOf(claim: { type: ThreatType; compromised?: boolean | 0 | 1 }, policy: Policy): number {
  return claim.compromised ? policy.lifetime.compromised : policy.lifetime[claim.type];
}

export function statedEnd({ details }: Evidence): number {
  return details?.validUntil ?? NEVER;
}

export function evidenceFrom(report: Report, source: SourceFacts, now: number, policy: Policy): Evidence {
  const confidence = report.confidence ?? policy.defaultConfidence;
  return {
    subject: report.subject,
    sourceId: source.id,
    owner: source.owner,
    feedConfidence: source.feedConfidence,
    standing: source.standing,
    audience: source.audience,
    internal: narrows(report.tlp) ? 1 : 0,
    type: report.type,
    confidence: confidence * (report.compromised ? COMPROMISED_FACTOR : report.deep ? DEEP_URL_FACTOR : 1),
    compromised: report.compromised ? 1 : 0,
    overLimit: 0,
    kept: 0,
    firstSeen: Math.floor(Math.min(report.firstSeen ?? now, now)),
    lastSeen: Math.min(report.lastSeen ?? now, now),
    expiresAt: Math.min(now + lifetimeOf(report, policy), report.validUntil ?? NEVER),
    reason: report.reason ?? null,
    details: detailsOf(report),
  };
}

function detailsOf({ context, tlp, validUntil, approved, origins }: Details): Details | undefined {
  const end = validUntil !== undefined && validUntil < NEVER ? validUntil : undefined;
  return context || tlp || end || approved || origins
    ? { context, tlp, validUntil: end, approved, origins }
    : undefined;
}

/** The evidence's confidence, scaled by its feed's. A hint (see `Policy.hintCeiling`) is never scaled up. */
export function confidenceOf({ confidence, feedConfidence }: Evidence, policy: Policy): number {
  if (typeof feedConfidence !== 'number' || policy.defaultConfidence === 0) return confidence;
  const scaled = feedConfidence * (confidence / policy.defaultConfidence);
  return Math.min(scaled, confidence <= policy.hintCeiling ? confidence : 1);
}

export function isHint(evidence: Evidence, policy: Policy): boolean {
  return confidenceOf(evidence, policy) <= policy.hintCeiling;
}

/** Weakens a feed's entry whose last sighting is old. It remains as a hint for as long as the feed includes it. */
export function faded(item: Evidence, policy: Policy): Evidence {
  return { ...item, confidence: Math.min(item.confidence, policy.hintCeiling), expiresAt: statedEnd(item) };
}

/** Merges two claims from one source. The result is never weaker or shorter-lived than the older claim. */
export function mergeEvidence(older: Evidence, newer: Evidence, policy: Policy): Evidence {
  // An attacker can cause hints at will, so a hint must not extend the life of stronger evidence.
  if (isHint(newer, policy) && !isHint(older, policy)) return older;
  const stronger = newer.confidence > older.confidence ? newer : older;
  return {
    ...stronger,
    firstSeen: Math.min(older.firstSeen, newer.firstSeen),
    lastSeen: Math.max(older.lastSeen, newer.lastSeen),
    expiresAt: Math.max(older.expiresAt, newer.expiresAt),
    details: detailsOf({
      context: mergeContexts([older.details?.context, newer.details?.context]),
      tlp: strictest(older.details?.tlp, newer.details?.tlp),
      validUntil: Math.max(statedEnd(older), statedEnd(newer)),
      approved: older.details?.approved,
      origins: stronger.details?.origins,
    }),
  };
}

/** Adds a later import's or report's evidence to the stored evidence. Only a stated end date can shorten its life. */
export function renewEvidence(stored: Evidence, newer: Evidence, policy: Policy): Evidence {
  const merged = mergeEvidence(stored, newer, policy);
  const validUntil = statedEnd(newer);
  if (validUntil >= statedEnd(merged)) return merged;
  const expiresAt = Math.min(merged.expiresAt, validUntil);
  return { ...merged, expiresAt, details: detailsOf({ ...merged.details, validUntil }) };
}
