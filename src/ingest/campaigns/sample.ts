import type { Audience } from '../../core/audience.js';
import { readBasis } from '../../core/basis.js';
import { LEARNED_FROM, MOST_LEARNED } from '../../core/campaigns/propose.js';
import { giveWay } from '../../core/pages.js';
import { THREAT_TYPES, type ThreatType } from '../../core/threat.js';
import { concealedAmong } from '../../store/concealed.js';
import { sourcesById } from '../../store/sources.js';
import type { Session } from '../../store/store.js';
import { type LearnedListing, listingsToLearnFrom, threatBefore } from '../../store/threat-search.js';

const STRIDE = 20_000;

/**
 * Returns an audience's newest listings of each threat type, including listings that have since expired. Each type has
 * its own limit, so a large list of one type can't crowd out another type.
 */
export async function sampleListings(
  session: Session,
  audience: Audience,
  now: number,
  signal?: AbortSignal,
): Promise<Map<ThreatType, LearnedListing[]>> {
  const since = now - LEARNED_FROM;
  const sources = await sourcesById(session);
  const isShown = ({ source: id }: { source: number }): boolean => {
    const source = sources.get(id);
    return (
      source !== undefined &&
      source.standing !== 'withdrawn' &&
      (audience === 'internal' || source.audience === 'public')
    );
  };
  const sample = new Map(
    THREAT_TYPES.filter((type) => type !== 'crawler').map((type): [ThreatType, LearnedListing[]] => [type, []]),
  );
  for (
    let top = await threatBefore(session, Number.MAX_SAFE_INTEGER);
    top && top.listedAt >= since;
    top = await threatBefore(session, top.id - STRIDE)
  ) {
    const types = [...sample].flatMap(([type, own]) => (own.length < MOST_LEARNED ? type : []));
    if (types.length === 0) break;
    const page = await listingsToLearnFrom(session, { audience, types, since }, [top.id - STRIDE, top.id]);
    const concealed = await concealedAmong(
      session,
      audience,
      page.flatMap(({ value, status }) => (status === 'active' ? [] : value)),
      0,
    );
    for (const listing of page) {
      const own = sample.get(listing.type) ?? [];
      if (
        own.length < MOST_LEARNED &&
        listing.id >= (concealed.get(listing.value) ?? 0) &&
        readBasis(listing.basis).some(isShown)
      )
        own.push(listing);
    }
    await giveWay(signal);
  }
  return sample;
}
