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
  /** When its source last saw it. An import's or a sensor's evidence ages from its receipt all the same. */
  lastSeen?: number;
  /** When its source says that it stops being true. One in the past ends what that source said before. */
  validUntil?: number;
  /** Its source has taken it back. */
  revoked?: boolean;
  /** Among a file's claims about one subject with the same `id`, only the one modified last counts. */
  version?: { id: string; modified: number };
  /** Addresses that the source ties to a domain. */
  addresses?: string[];
  /** An innocent site that was broken into. */
  compromised?: boolean;
  /** It is about one URL deep in a site, and says less of the site than its bare name would. */
  deep?: boolean;
  /** A reader gives the source's own words, which are cleaned along with the subject. */
  context?: Context;
  /** The strictest marking on it, or on what holds it. */
  tlp?: Tlp;
  /** Whose claims it is made of, if it comes from another Reefbell. */
  origins?: Origin[];
  /** For the operator. Never public. */
  reason?: string;
}

/** For a name that is only mentioned. It is so low that it can't tip a member's report over the threshold. */
export const DOUBTFUL: number = 0.1;

/** A claim whose subject is normalised, and whose type is settled. */
export interface Report extends Claim {
  subject: string;
  type: ThreatType;
}

/** A claim that is over says nothing new, and ends what its source said before. */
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
