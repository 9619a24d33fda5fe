import type { Audience } from '../../core/audience.js';
import type { ThreatType } from '../../core/threat.js';

/** A name that nobody has accused, and that matched a watch or a campaign. A candidate is never evidence. */
export interface Candidate {
  domain: string;
  /** A list of new names, a certificate log, or the sensor at whose site a device asked for the name. */
  sourceId: number;
  /**
   * Shows the order in which candidates arrived. Candidates that were stored together share a number, which comes from
   * the same counter as the ids of watch matches.
   */
  number: number;
  /** A TLP marking keeps the name from the public. */
  internal: 0 | 1;
  firstSeen: number;
}

export interface CampaignRow {
  audience: Audience;
  id: string;
  /** See core/campaigns/pattern.ts. */
  pattern: string;
  type: ThreatType;
  /** How many different sites were listed with this pattern. */
  size: number;
  /** As JSON: pairs of a day, counted from 1970, and the number of those sites that were first seen on that day. */
  days: string;
  /** The newest few of the listed names, with spaces between. */
  examples: string;
}

export interface DismissedCampaign {
  id: string;
  pattern: string;
  dismissedAt: number;
}

/** An unlisted name that fits one of the internal audience's campaigns, and so waits for review. */
export interface CampaignHint {
  domain: string;
  campaignId: string;
  since: number;
  dismissed: 0 | 1;
}
