// A listing is "concealed" when it was public and its name has since become internal. Callers who had the listing must
// still be told to remove it. But an account that was created later must never learn the name, so the ended listing is
// left out for such an account.

import type { Basis } from '../core/basis.js';
import { readBasis } from '../core/basis.js';
import { distinct } from '../core/collections.js';
import type { Horizon } from '../core/horizon.js';
import { concealedAmong } from '../store/concealed.js';
import type { Listing, Threat } from '../store/tables/threats.js';
import type { LogScope } from './scope.js';
import { isShown } from './scope.js';

/**
 * Returns a function that tests whether one of the given listings is concealed. A listing is concealed if it ended
 * because its name became internal, or if all of its sources are now internal or withdrawn.
 */
export async function concealmentAmong(
  { session, audience, sources }: LogScope,
  listings: readonly Pick<Listing, 'value'>[],
  after: number = 0,
): Promise<(listing: Pick<Listing, 'id' | 'value' | 'basis'>) => boolean> {
  const places = await concealedAmong(session, audience, distinct(listings.map(({ value }) => value)), after);
  // A withdrawn source counts as hidden too, because an import is often withdrawn when it should have been internal.
  const isHidden = ({ source }: Basis): boolean => !isShown(sources.get(source), 'public');
  const areAllHidden = (basis: Basis[]): boolean => basis.length > 0 && basis.every(isHidden);
  return ({ id, value, basis }) =>
    id < (places.get(value) ?? 0) || (audience === 'public' && areAllHidden(readBasis(basis)));
}

/** Leaves out the concealed listings that had ended before the caller's account was made. */
export async function withoutConcealed(scope: LogScope, threats: Threat[], { joinedDate }: Horizon): Promise<Threat[]> {
  const earlier = new Set(threats.filter(({ status, dateAdded }) => status !== 'active' && dateAdded <= joinedDate));
  const isConcealed = await concealmentAmong(scope, [...earlier]);
  return threats.filter((threat) => !(earlier.has(threat) && isConcealed(threat)));
}
