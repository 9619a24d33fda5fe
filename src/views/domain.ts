import type { DomainLookup } from '../contract/lookups.js';
import { lineageOf } from '../core/domain.js';
import type { Policy } from '../core/policy.js';
import { isLive } from '../core/score.js';
import { isoTime } from '../core/time.js';
import { threatsWithEvidence } from '../store/lookup.js';
import type { Session } from '../store/store.js';
import { threatRecord } from './threat-record.js';

export async function lookUpDomain(
  session: Session,
  domain: string,
  policy: Policy,
  now: number,
): Promise<DomainLookup> {
  const rows = await threatsWithEvidence(session, domain, ...lineageOf(domain).slice(1));
  const [nearest] = rows.sort(
    (a, b) => b.domain.length - a.domain.length || a.statedFirstSeen - b.statedFirstSeen || a.sourceId - b.sourceId,
  );
  if (!nearest) return { domain, listed: false, threat: null, evidence: [] };
  const evidence = rows
    .filter((row) => row.id === nearest.id && isLive(row, now, policy) && !row.overLimit)
    .map((row) => ({ source: row.publicName, type: row.statedType, first_seen: isoTime(row.statedFirstSeen) }));
  return { domain, listed: true, threat: threatRecord(nearest), evidence };
}
