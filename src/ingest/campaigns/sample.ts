import type { Audience } from '../../core/audience.js';
import { readBasis } from '../../core/basis.js';
import { LEARNED_FROM, MOST_LEARNED } from '../../core/campaigns/propose.js';
import { giveWay } from '../../core/pages.js';
import { THREAT_TYPES, type ThreatType } from '../../core/threat.js';
import { concealedAmong } from '../../store/concealed.js';
import { sourcesById } from '../../store/sources.js';
import type { Session } from '../../store/store.js';
import { type LearnedListing, listingsToLearnFrom, threatBefore } from '../../store/threat-search.js';

const STRIDE = 5000;

/** What learning needs to know of a listing. A sample may have hundreds of thousands, so nothing else is kept. */
export type SampledListing = Pick<LearnedListing, 'id' | 'value' | 'type' | 'firstSeen'>;

/**
 * Returns an audience's newest listings of each threat type, including listings that have since expired. Each type has
 * its own limit, so a large list of one type can't crowd out another type.
 */
export async function sampleListings(
  session: Session,
  audience: Audience,
  now: number,
  signal?: AbortSignal,
): Promise<Map<ThreatType, SampledListing[]>> {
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
    THREAT_TYPES.filter((type) => type !== 'crawler').map((type): [ThreatType, SampledListing[]] => [type, []]),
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
    for (const { id, value, type, firstSeen, basis } of page) {
      const own = sample.get(type) ?? [];
      if (own.length < MOST_LEARNED && id >= (concealed.get(value) ?? 0) && readBasis(basis).some(isShown))
        own.push({ id, value, type, firstSeen });
    }
    await giveWay(signal);
  }
  return sample;
}
