import { adoptParent } from '../../access/inheritance.js';
import type { OperationInput } from '../../contract/admin/index.js';
import { NO_PARENT } from '../../contract/admin/profiles.js';
import { canonicalAddress, canonicalRange, rangeAround } from '../../core/address.js';
import type { Audience } from '../../core/audience.js';
import { distinct } from '../../core/collections.js';
import { endpoint } from '../../core/endpoint.js';
import { Failure, Forbidden } from '../../core/failure.js';
import { PLAN_PROFILES } from '../../core/plans.js';
import { audienceOf } from '../../core/principal.js';
import { isTooWideToResolveFor, LONGEST_HISTORY, TOO_WIDE_TO_RESOLVE_FOR } from '../../core/resolving.js';
import { excerpt, plural, printable } from '../../core/text.js';
import { THREAT_TYPES } from '../../core/threat.js';
import { formatDuration } from '../../core/time.js';
import { isTooWide, WIDEST_FROM } from '../../core/transfer-range.js';
import { dropOldActivity } from '../../store/activity.js';
import { planUseOf } from '../../store/holdings.js';
import { type OwnedProfile, setParent, takePlace, typesOf, updateProfile } from '../../store/profiles.js';
import type { Session } from '../../store/store.js';
import type { Account } from '../../store/tables/access.js';
import { addProfile, holderOfRanges } from '../profiles.js';
import { existingProfile, readableProfile } from './find-profile.js';
import { durationOf } from './handler.js';
import type { Permit } from './permission.js';

function anyRangeIn(text: string): string {
  const range = canonicalRange(text.trim());
  if (range) return range;
  throw new Failure(`"${excerpt(text)}" is not an address or a range; give one such as 192.0.2.53 or 192.0.2.0/24.`);
}

async function clientsIn(
  session: Session,
  permit: Permit,
  profile: OwnedProfile,
  given: string[],
  now: number,
): Promise<string> {
  const ranges = distinct(
    given.map(anyRangeIn).map((range) => rangeAround(range.split('/')[0] ?? '', Number(range.split('/')[1]))),
  );
  if (ranges.join(' ') === profile.clients) return profile.clients;
  if (permit.roleIn(null) !== 'owner')
    throw new Forbidden(
      "Only an operator sets a profile's clients. You can link the address that you call from instead.",
    );
  const tooWide = ranges.find(isTooWideToResolveFor);
  if (tooWide) throw new Failure(`${tooWide} ${TOO_WIDE_TO_RESOLVE_FOR}`);
  const holder = await holderOfRanges(session, ranges, profile.id, now);
  if (holder)
    throw new Failure(
      `These addresses overlap those of the profile ${holder.name} (${holder.id}); take them from that profile first.`,
    );
  return ranges.join(' ');
}

function historyIn(text: string): number {
  const history = durationOf(text, 'The history', 0);
  if (history <= LONGEST_HISTORY) return history;
  throw new Failure(`A profile's history may be ${formatDuration(LONGEST_HISTORY)} at most.`);
}

function rangeIn(text: string, audience: Audience): string {
  const range = anyRangeIn(text);
  const { ipv4, ipv6 } = WIDEST_FROM[audience];
  if (isTooWide(range, audience))
    throw new Failure(
      `${range} is so wide that it would publish this list; give /${ipv4} or narrower, or /${ipv6} for IPv6.`,
    );
  return range;
}

function targetIn(text: string): string {
  const [, inBrackets, plain, port = '53'] = /^(?:\[(.+)\]|([\d.]+)):(\d{1,5})$/.exec(text.trim()) ?? [];
  const address = canonicalAddress(inBrackets ?? plain ?? text.trim());
  if (!address || Number(port) < 1 || Number(port) > 65_535)
    throw new Failure(`"${excerpt(text)}" is not an address and a port; give one such as 192.0.2.53:53.`);
  return endpoint(address, Number(port));
}

async function applyParent(
  session: Session,
  permit: Permit,
  profile: OwnedProfile,
  given: string | undefined,
  now: number,
): Promise<void> {
  if (given === undefined || given === (profile.parentId ?? NO_PARENT)) return;
  if (given === NO_PARENT) await setParent(session, profile, undefined, now);
  else await adoptParent(session, profile, await readableProfile(session, permit, given), now);
}

async function applyFilter(
  session: Session,
  profile: OwnedProfile,
  input: OperationInput<'profiles set'>,
  now: number,
): Promise<void> {
  const filter = {
    types: input.type ? THREAT_TYPES.filter((type) => input.type?.includes(type)).join(' ') : profile.types,
    minConfidence: input.min_confidence ?? profile.minConfidence,
  };
  if (
    `${typesOf({ ...profile, ...filter })}` === `${typesOf(profile)}` &&
    filter.minConfidence === profile.minConfidence
  )
    return;
  if (profile.parentId)
    throw new Failure(
      "This profile takes its filter from its parent. Change the parent's filter, or take this profile from its parent first.",
    );
  await takePlace(session, profile, now, filter);
}

/**
 * Creates a profile and returns its id. The plan limits the number of profiles, and a provider shares that limit with
 * its customers.
 */
export async function createProfile(
  session: Session,
  permit: Permit,
  owner: Account | undefined,
  settings: Omit<OperationInput<'profiles set'>, 'id'>,
  now: number,
): Promise<string> {
  if (!permit.isAdmin && owner && (await planUseOf(session, owner, now)).profiles >= PLAN_PROFILES[owner.plan])
    throw new Failure(`Your plan has ${plural(PLAN_PROFILES[owner.plan], 'profile')}; remove one, or upgrade.`);
  const id = await addProfile(session, owner?.id ?? null, permit.made, now);
  await applySettings(session, permit, { ...settings, id }, now);
  return id;
}

export async function applySettings(
  session: Session,
  permit: Permit,
  input: OperationInput<'profiles set'>,
  now: number,
): Promise<void> {
  const before = await existingProfile(session, input.id);
  const audience = audienceOf(before);
  const notify = input.notify && distinct(input.notify.map(targetIn)).join(' ');
  if ((notify ?? before.notify) !== before.notify && permit.roleIn(null) !== 'owner')
    throw new Failure(
      'Only an operator sets where NOTIFY goes; a resolver that has transferred the zone gets it on port 53.',
    );
  await applyParent(session, permit, before, input.parent, now);
  await applyFilter(session, await existingProfile(session, before.id), input, now);
  await updateProfile(session, before.id, {
    name: input.name ? printable(input.name.trim()) : before.name,
    fromRanges: input.from ? distinct(input.from.map((text) => rangeIn(text, audience))).join(' ') : before.fromRanges,
    notify: notify ?? before.notify,
    clients: input.clients ? await clientsIn(session, permit, before, input.clients, now) : before.clients,
    history: input.history === undefined ? before.history : historyIn(input.history),
  });
  if (input.block_campaigns !== undefined && Number(input.block_campaigns) !== before.blocksCampaigns) {
    await updateProfile(session, before.id, { blocksCampaigns: input.block_campaigns ? 1 : 0 });
    // Give the profile a new position in the change log, so that resolvers and sensors reload it and its descendants.
    await takePlace(session, await existingProfile(session, before.id), now);
  }
  if (input.history !== undefined) await dropOldActivity(session, now);
}
