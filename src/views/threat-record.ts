import type { ThreatRecord } from '../contract/common.js';
import { isoTime } from '../core/time.js';
import type { PublicThreat } from '../store/lookup.js';

export function threatRecord(threat: PublicThreat): ThreatRecord {
  return {
    // The time is part of it because a restored store hands out the same positions again.
    id: `thr_${threat.listedAt.toString(36).padStart(9, '0')}${threat.id.toString(36)}`,
    timestamp: isoTime(threat.listedAt),
    domain: threat.domain,
    type: threat.type,
    confidence: threat.confidence,
    first_seen: isoTime(threat.firstSeen),
    blocked_by: threat.blockedBy,
    status: threat.status,
  };
}
