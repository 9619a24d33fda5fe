import type { ThreatRecord } from '../contract/common.js';
import { isoTime } from '../core/time.js';
import type { Listing } from '../store/tables/threats.js';

/** Neighbours were mostly listed at one moment, and spelling a time is most of the work. */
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
