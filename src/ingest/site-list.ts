import type { Audience } from '../core/audience.js';
import { isFor } from '../core/audience.js';
import { distinct, groupBy } from '../core/collections.js';
import { decide, NO_RULES } from '../core/decide.js';
import { lineageOf } from '../core/domain.js';
import type { Hit } from '../core/observation.js';
import { Overlay } from '../core/overlay.js';
import { floorTo, NEVER, SECOND } from '../core/time.js';
import { allowsOverTime, findProfile, rulesOf } from '../store/profiles.js';
import type { Session } from '../store/store.js';
import type { ProfileEntry } from '../store/tables/profiles.js';
import type { Sensor } from '../store/tables/sensors.js';
import type { Threat } from '../store/tables/threats.js';
import { activeThreats, endedAmong } from '../store/threats.js';

/** Works out what a sensor's site had on its list at the time of a lookup. A batch can arrive long afterwards. */
export interface SiteList {
  /** Returns the listing that applied to a lookup, or undefined if there was none or the site allowed the name. */
  listingFor(hit: Pick<Hit, 'domain' | 'outcome' | 'firstSeen' | 'lastSeen'>): Threat | undefined;
  /**
   * Whether the lookups came after an earlier listing of the name had ended, and before `threat` was listed. A sensor
   * that was out of contact with the server can't know that.
   */
  fellBetweenListings(hit: Pick<Hit, 'firstSeen' | 'lastSeen'>, threat: Threat): boolean;
  /** Whether the site's own allows or blocks cover a name now. */
  hasEntry(domain: string): boolean;
}

export async function siteListOf(
  session: Session,
  { profileId }: Sensor,
  audience: Audience,
  items: readonly Pick<Hit, 'domain'>[],
): Promise<SiteList> {
  const profile = profileId ? await findProfile(session, profileId) : undefined;
  const rules = profile ? await rulesOf(session, profile) : NO_RULES;
  const names = distinct(items.flatMap(({ domain }) => lineageOf(domain)));

  const threats = [...(await activeThreats(session, names)), ...(await endedAmong(session, names))];
  // The oldest listing comes first, so that a lookup is matched with the listing that applied at its time.
  const listings = groupBy(
    threats.filter(({ audiences }) => isFor(audiences, audience)).sort((a, b) => a.listedAt - b.listedAt),
    ({ value }) => value,
  );
  const allows = groupBy(profile ? await allowsOverTime(session, profile.id, names) : [], ({ domain }) => domain);

  return {
    hasEntry: (domain) => rules.overlay.entryFor(domain) !== undefined,
    fellBetweenListings: ({ firstSeen, lastSeen }, { value: domain, listedAt }) =>
      lastSeen + SECOND <= listedAt &&
      (listings.get(domain) ?? []).some(({ endedAt }) => (endedAt ?? NEVER) <= firstSeen),
    listingFor({ domain, outcome, firstSeen, lastSeen }): Threat | undefined {
      // Logs give whole seconds, so a lookup in the second in which an allow ended may have come after it.
      const wasInForce = ({ createdAt, endedAt, toSeq }: ProfileEntry): boolean =>
        toSeq === null
          ? outcome === 'earlier' || firstSeen >= floorTo(createdAt, SECOND)
          : outcome === 'reached' && firstSeen >= floorTo(createdAt, SECOND) && lastSeen + SECOND <= (endedAt ?? 0);
      const allowed = lineageOf(domain).filter((name) => allows.get(name)?.some(wasInForce));
      const overlay = new Overlay(
        '',
        allowed.map((name) => ({ domain: name, kind: 'allow' })),
      );
      // A name that was retracted should never have been listed, so lookups from before then are no cause for alarm.
      const wasListed = ({ status, endedAt }: Threat): boolean =>
        (endedAt ?? NEVER) > firstSeen && !(outcome === 'earlier' && status === 'retracted');
      const listingOf = (name: string): Threat | undefined => {
        const threat = listings.get(name)?.find(wasListed);
        // The threat's confidence may have fallen since the lookup. The sensor applied the profile's minimum confidence
        // at that time, so the minimum isn't applied again.
        return threat && (threat.modifiedAt ?? 0) > firstSeen ? { ...threat, confidence: 1 } : threat;
      };
      const decision = decide({ ...rules, overlay }, domain, listingOf);
      return decision.reason === 'listed' ? decision.listing : undefined;
    },
  };
}
