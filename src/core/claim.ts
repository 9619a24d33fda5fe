import type { Context } from './context.js';
import type { Origin } from './origins.js';
import type { ThreatType } from './threat.js';
import type { Tlp } from './tlp.js';

/** What a source says about one name, URL or address. It goes from the reader to the store as it is. */
export interface Claim {
  type?: ThreatType;
  confidence?: number;
  /** The earliest date that the source states. */
  firstSeen?: number;
  /** When the source last saw the threat. Evidence from an import or a sensor still ages from when it was received. */
  lastSeen?: number;
  /** When the source says that the claim ends. A time in the past also ends the source's earlier claims. */
  validUntil?: number;
  /** The source has withdrawn the claim. */
  revoked?: boolean;
  /** Among a file's claims about one subject with the same `id`, only the one modified last counts. */
  version?: { id: string; modified: number };
  /** Addresses that the source ties to a domain. */
  addresses?: string[];
  /** The subject is an innocent site that was broken into. */
  compromised?: boolean;
  /** The claim came from a URL deep in a site, which is weaker evidence against the site than its bare name is. */
  deep?: boolean;
  /** Readers pass on the source's text unchanged. It is cleaned when the subject is normalised. */
  context?: Context;
  /** The strictest TLP marking on the claim, or on the file, report or event that holds it. */
  tlp?: Tlp;
  /** For a claim from another Reefbell, the services whose claims it combines. */
  origins?: Origin[];
  /** Why the claim was made. Only the operator sees this. */
  reason?: string;
}

/**
 * The confidence of a name that a document only mentions. It is too low to tip a member's report over the threshold.
 */
export const DOUBTFUL: number = 0.1;

/** A claim whose subject is normalised, and whose type is settled. */
export interface Report extends Claim {
  subject: string;
  type: ThreatType;
}

/** Whether a claim is revoked or past its end date. Such a claim adds nothing, and ends its source's earlier claims. */
export function isOver({ revoked, validUntil }: Claim, now: number): boolean {
  return revoked === true || (validUntil !== undefined && validUntil <= now);
}

/** Drops the claims about one subject that a later version replaces. Between equals, a revocation wins. */
export function latestVersions<Item extends Claim>(claims: readonly Item[]): readonly Item[] {
  const rankOf = ({ version, revoked }: Claim): number => 2 * (version?.modified ?? 0) + Number(revoked ?? false);
  const latest = new Map<string, number>();
  for (const claim of claims)
    if (claim.version) latest.set(claim.version.id, Math.max(rankOf(claim), latest.get(claim.version.id) ?? 0));
  if (latest.size === 0) return claims;
  return claims.filter((claim) => !claim.version || latest.get(claim.version.id) === rankOf(claim));
}
