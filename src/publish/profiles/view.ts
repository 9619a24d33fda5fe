import type { ProfileRules } from '../../core/decide.js';
import type { EditDate } from '../../core/edition.js';
import { audienceOf } from '../../core/principal.js';
import { lastChangeOf, SERIALS } from '../../core/serial.js';
import type { OwnedProfile } from '../../store/profiles.js';
import { typesOf } from '../../store/profiles.js';
import type { ProfileFetch } from '../../store/tables/profiles.js';
import type { State } from '../../store/tables/state.js';

export type ProfileView = ProfileRules & EditDate;

export function zoneNameOf({ id }: Pick<OwnedProfile, 'id'>): string {
  return `${id.replace('_', '-')}.rpz`;
}

function lastChangeFor(profile: OwnedProfile, byTopic: string): number {
  return lastChangeOf(byTopic, audienceOf(profile), typesOf(profile), profile.minConfidence > 0);
}

/** Returns the position in the change log of the last change that affects the profile's list. */
export function positionOfProfile(profile: OwnedProfile, state: State): number {
  return Math.max(lastChangeFor(profile, state.topicSeqs), profile.seq);
}

/** Returns the serial that was given out for the last change that affects the profile's list. */
export function contentSerialOf(profile: OwnedProfile, state: State): number {
  return Math.max(lastChangeFor(profile, state.topicSerials), profile.serial) % SERIALS;
}

/** Returns the SOA serial of the profile's zone. See core/serial.ts. */
export function serialOfProfile(profile: OwnedProfile, state: State): number {
  return Math.max(lastChangeFor(profile, state.topicSerials), profile.serial, state.leastSerial) % SERIALS;
}

/** Whether a resolver got the profile's present list at its last fetch. */
export function isUpToDate(
  { way, serial }: Pick<ProfileFetch, 'way' | 'serial'>,
  profile: OwnedProfile,
  state: State,
): boolean {
  return serial === (way === 'transfer' ? serialOfProfile : contentSerialOf)(profile, state);
}

export function profileIdOf(zoneName: string): string | undefined {
  return /^prf-\w+\.rpz$/.test(zoneName) ? zoneName.slice(0, -'.rpz'.length).replace('-', '_') : undefined;
}
