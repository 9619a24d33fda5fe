import { lineageOf } from './domain.js';
import type { EntryFinder } from './overlay.js';
import { Overlay } from './overlay.js';
import type { ThreatType } from './threat.js';
import { THREAT_TYPES } from './threat.js';

/** A profile's filter on its audience's list, and the profile's own allows and blocks. */
export interface ProfileRules {
  types: readonly ThreatType[];
  minConfidence: number;
  overlay: Overlay;
}

/** The part of a profile's rules that deciding about one name needs. */
export type DecidingRules = Omit<ProfileRules, 'overlay'> & { overlay: EntryFinder };

export const NO_RULES: ProfileRules = { types: THREAT_TYPES, minConfidence: 0, overlay: Overlay.NONE };

export interface Rated {
  type: ThreatType;
  confidence: number;
}

/** `name` is the entry or listed name that decided. `listing` is a listing of the name or a parent, if there is one. */
export type Decision<Listing> =
  | { outcome: 'blocked'; reason: 'listed'; name: string; listing: Listing }
  | { outcome: 'blocked'; reason: 'own block'; name: string; listing: Listing | undefined }
  | { outcome: 'allowed'; reason: 'own allow'; name: string; listing: Listing | undefined }
  | { outcome: 'unlisted'; reason: 'filtered'; listing: Listing }
  | { outcome: 'unlisted'; reason: 'not listed'; listing: undefined };

export function passesFilter(
  { types, minConfidence }: Omit<ProfileRules, 'overlay'>,
  { type, confidence }: Rated,
): boolean {
  // The margin stops floating-point error from failing a confidence that exactly equals the minimum.
  return types.includes(type) && confidence + 1e-9 >= minConfidence;
}

/**
 * Whether a profile blocks a name, and why. The profile's nearest own entry at or above the name wins. Without one,
 * the name is blocked if it or a parent is listed and passes the filter. An allow therefore never opens a parent.
 */
export function decide<Listing extends Rated>(
  rules: DecidingRules,
  domain: string,
  listingOf: (name: string) => Listing | undefined,
): Decision<Listing> {
  const listed = lineageOf(domain).flatMap((name) => {
    const listing = listingOf(name);
    return listing ? [{ name, listing }] : [];
  });
  const blocking = listed.find(({ listing }) => passesFilter(rules, listing));
  const entry = rules.overlay.entryFor(domain);
  const nearest = listed[0]?.listing;
  if (entry?.kind === 'allow')
    return { outcome: 'allowed', reason: 'own allow', name: entry.name, listing: blocking?.listing ?? nearest };
  if (entry) return { outcome: 'blocked', reason: 'own block', name: entry.name, listing: blocking?.listing };
  if (blocking) return { outcome: 'blocked', reason: 'listed', ...blocking };
  return nearest
    ? { outcome: 'unlisted', reason: 'filtered', listing: nearest }
    : { outcome: 'unlisted', reason: 'not listed', listing: undefined };
}
