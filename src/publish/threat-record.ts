import type { AnyThreat, ThreatOfKind, ThreatRecord } from '../contract/common.js';
import type { CampaignRecord } from '../contract/lookups.js';
import type { Campaign } from '../core/campaigns/campaigns.js';
import { kindOf } from '../core/kinds/index.js';
import type { KindName } from '../core/kinds/names.js';
import { isoTime } from '../core/time.js';
import type { Listing } from '../store/tables/threats.js';

/** Caches the last formatted time. Formatting is most of the work, and consecutive threats often have the same time. */
let last = { listedAt: -1, idStart: '', timestamp: '' };

export function threatRecord(threat: Omit<Listing, 'basis'>): ThreatRecord {
  const { listedAt, firstSeen } = threat;
  // The time is part of the id because a restored store hands out the same positions again.
  if (listedAt !== last.listedAt)
    last = { listedAt, idStart: `thr_${listedAt.toString(36).padStart(9, '0')}`, timestamp: isoTime(listedAt) };
  return {
    id: last.idStart + threat.id.toString(36),
    timestamp: last.timestamp,
    domain: threat.value,
    type: threat.type,
    confidence: threat.confidence,
    first_seen: firstSeen === listedAt ? last.timestamp : isoTime(firstSeen),
    blocked_by: threat.blockedBy,
    status: threat.status,
  };
}

/** The record with its kind and value. */
export function recordOfKind(threat: Omit<Listing, 'basis'>): ThreatOfKind {
  const { value } = threat;
  const kind = kindOf(value);
  return Object.assign(threatRecord(threat), { domain: kind.nameOf(value) ?? null, kind: kind.name, value });
}

/**
 * The kinds that a caller asked for. A caller who names none gets only domains, in records without `kind` and `value`.
 */
export type NamedKinds = readonly KindName[] | undefined;

export function recordFor(kinds: NamedKinds): (threat: Omit<Listing, 'basis'>) => AnyThreat {
  return kinds ? recordOfKind : threatRecord;
}

export function campaignRecord(campaign: Campaign | undefined): CampaignRecord | null {
  return campaign ? { id: campaign.id, pattern: campaign.pattern, size: campaign.size } : null;
}
