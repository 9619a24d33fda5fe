import { distinct, groupBy } from '../core/collections.js';
import { lineageOf } from '../core/domain.js';
import { newestDoubts } from '../store/doubts.js';
import type { Session } from '../store/store.js';
import type { Threat } from '../store/tables/threats.js';
import { activeThreats } from '../store/threats.js';

export interface Doubted {
  domain: string;
  why: string;
  since: number;
  /** The threat that blocks the domain, which lists either the domain itself or a parent. */
  threat: Threat;
}

/** Returns the names that are blocked now and that users' networks suggest are false positives, newest first. */
export async function doubtedNames(session: Session, dismissed: boolean): Promise<Doubted[]> {
  const doubts = groupBy(await newestDoubts(session, dismissed ? 1 : 0), ({ domain }) => domain);
  const threats = await activeThreats(session, distinct([...doubts.keys()].flatMap(lineageOf)));
  const listed = new Map(threats.map((threat) => [threat.value, threat]));
  return [...doubts]
    .flatMap(([domain, own]) => {
      const threat = listed.get(lineageOf(domain).find((name) => listed.has(name)) ?? '');
      return threat ? [{ domain, threat, why: own.map(({ why }) => why).join('; '), since: own[0]?.since ?? 0 }] : [];
    })
    .sort((a, b) => b.since - a.since || (a.domain < b.domain ? 1 : -1));
}
