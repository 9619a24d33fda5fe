import type { AddressReputation, LinkedDomain } from '../contract/lookups.js';
import { siteOf } from '../core/domain.js';
import type { Guard } from '../core/guard.js';
import { type Policy, trustIn } from '../core/policy.js';
import { isLive, score } from '../core/score.js';
import { isoTime, isoTimeOrNull } from '../core/time.js';
import { namedEvidenceAbout } from '../store/evidence.js';
import { type AddressLink, liveLinksTo } from '../store/links.js';
import type { Session } from '../store/store.js';

const MOST_DOMAINS = 1000;
/** Anyone can point a domain at an innocent address, so DNS answers alone take this many unrelated threats. */
const UNRELATED_THREATS = 3;

export async function reputationOf(
  session: Session,
  address: string,
  { guard, policy, now }: { guard: Guard; policy: Policy; now: number },
): Promise<AddressReputation> {
  const [stored, linked] = await Promise.all([
    namedEvidenceAbout(session, address),
    liveLinksTo(session, address, now),
  ]);
  const evidence = stored.filter((item) => isLive(item, now, policy));
  const links = linked.filter((link) => trustIn(link.standing, policy) > 0);
  const toThreats = links
    .filter((link) => link.threatId !== null)
    .sort((a, b) => Number(b.threatId) - Number(a.threatId));
  const threats = [...new Map(toThreats.map((link) => [link.domain, link])).values()];

  const shared = guard.isSharedAddress(address);
  const listed =
    score(
      evidence.filter((item) => !item.overLimit),
      now,
      policy,
    )?.lists ?? false;
  const dangerous = listed || toThreats.some((link) => link.tied) || areUnrelated(threats);
  const lastSeen = [...evidence, ...links].reduce((latest, item) => Math.max(latest, item.lastSeen), 0);
  return {
    ip: address,
    reputation: shared ? 'shared' : dangerous ? 'dangerous' : lastSeen > 0 ? 'suspicious' : 'unknown',
    threat_count: threats.length + Number(listed),
    last_seen: isoTimeOrNull(lastSeen || null),
    domains: threats.slice(0, MOST_DOMAINS).flatMap(linkedDomain),
  };
}

function areUnrelated(threats: readonly AddressLink[]): boolean {
  const sites = new Set<string>();
  return threats.some(({ domain }) => sites.add(siteOf(domain)).size >= UNRELATED_THREATS);
}

function linkedDomain({ domain, type, firstSeen }: AddressLink): LinkedDomain[] {
  return type && firstSeen ? [{ domain, type, first_seen: isoTime(firstSeen) }] : [];
}
