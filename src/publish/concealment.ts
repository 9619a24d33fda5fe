// A name that has become internal must still be taken back from those who had it. Anyone who came later must never
// learn of it, so its ended listings are left out for them.

import type { Basis } from '../core/basis.js';
import { readBasis } from '../core/basis.js';
import { distinct } from '../core/collections.js';
import type { Horizon } from '../core/horizon.js';
import { concealedAmong } from '../store/concealed.js';
import type { Listing, Threat } from '../store/tables/threats.js';
import type { LogScope } from './scope.js';
import { isShown } from './scope.js';

/** Gives the test of whether a listing, among those given, ended because it was narrowed or had only sources that are now narrowed or withdrawn. */
export async function concealmentAmong(
  { session, audience, sources }: LogScope,
  listings: readonly Pick<Listing, 'value'>[],
  after: number = 0,
): Promise<(listing: Pick<Listing, 'id' | 'value' | 'basis'>) => boolean> {
  const places = await concealedAmong(session, audience, distinct(listings.map(({ value }) => value)), after);
  // A file is often withdrawn just because it should have been internal.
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
