import { newProfileSecrets, newResolverSecrets } from '../../access/secrets.js';
import type { OperationInput } from '../../contract/admin/index.js';
import { canonicalAddress, canonicalRange, rangeAround } from '../../core/address.js';
import type { Audience } from '../../core/audience.js';
import { distinct } from '../../core/collections.js';
import { endpoint } from '../../core/endpoint.js';
import { Failure, Forbidden, Missing } from '../../core/failure.js';
import { PLAN_PROFILES } from '../../core/plans.js';
import type { Principal } from '../../core/principal.js';
import { audienceOf, hasRole, madeBy, manages } from '../../core/principal.js';
import {
  isTooWideToResolveFor,
  LOCAL_PROFILE,
  LONGEST_HISTORY,
  linkedRangeOf,
  resolverEndpointsIn,
  resolvesUntil,
  TOO_WIDE_TO_RESOLVE_FOR,
  USUAL_HISTORY,
} from '../../core/resolving.js';
import { excerpt, plural, printable, words } from '../../core/text.js';
import { THREAT_TYPES } from '../../core/threat.js';
import { DAY, formatDuration, isoTime, isoTimeOrNull } from '../../core/time.js';
import { isTooWide, WIDEST_FROM } from '../../core/transfer-range.js';
import { TRANSFER_REFUSALS } from '../../core/transfer-refusals.js';
import { contentSerialOf, serialOfProfile, zoneNameOf } from '../../publish/profiles/view.js';
import { dropOldActivity } from '../../store/activity.js';
import { refusalsOf } from '../../store/profile-refusals.js';
import {
  allProfiles,
  deleteProfile,
  entriesAt,
  fetchesOf,
  findProfile,
  localProfile,
  type OwnedProfile,
  profilesOf,
  takePlace,
  typesOf,
  updateProfile,
} from '../../store/profiles.js';
import { bumpVersion, readState } from '../../store/state.js';
import type { Session } from '../../store/store.js';
import type { ProfileEntry, ProfileRefusal } from '../../store/tables/profiles.js';
import type { State } from '../../store/tables/state.js';
import { addProfile, holderOfRanges } from '../profiles.js';
import type { OperationContext } from './handler.js';
import { durationOf, type Handlers } from './handler.js';
import { listedAccount, ownerFor } from './owner.js';

/** Another account's is answered like one that doesn't exist. */
export async function existingProfile(session: Session, principal: Principal, id: string): Promise<OwnedProfile> {
  const profile =
    id === LOCAL_PROFILE ? await localProfile(session) : /^\w+$/.test(id) ? await findProfile(session, id) : undefined;
  if (profile && manages(principal, profile.accountId)) return profile;
  throw new Missing(
    `There is no profile ${id.startsWith('lt_') ? 'by that token' : excerpt(id)}; "reefbell profiles list" shows their ids.`,
  );
}

export function entryRecord({ domain, kind, createdAt, expiresAt }: ProfileEntry) {
  return { domain, kind, created_at: isoTime(createdAt), expires_at: isoTimeOrNull(expiresAt) };
}

function profileRecord(profile: OwnedProfile, state: State) {
  return {
    id: profile.id,
    name: profile.name,
    email: profile.email,
    audience: audienceOf(profile),
    type: [...typesOf(profile)],
    min_confidence: profile.minConfidence,
    from: words(profile.fromRanges),
    notify: words(profile.notify),
    resolver_id: profile.resolverId,
    clients: words(profile.clients),
    history_days: (profile.history ?? USUAL_HISTORY) / DAY,
    is_local: profile.isLocal === 1,
    zone: zoneNameOf(profile),
    serial: serialOfProfile(profile, state),
    created_at: isoTime(profile.createdAt),
  };
}

async function detailOf(session: Session, { principal, url }: OperationContext, given: string, now: number) {
  const profile = await existingProfile(session, principal, given);
  const { id } = profile;
  const state = await readState(session);
  const record = profileRecord(profile, state);
  const fetches = await fetchesOf(session, id);
  const hasTransferredSince = ({ address, at }: ProfileRefusal): boolean =>
    fetches.some((fetch) => fetch.way === 'transfer' && fetch.address === address && fetch.at >= at);
  return {
    ...record,
    token: profile.token,
    tsig: { name: record.zone, algorithm: 'hmac-sha256', secret: profile.tsigSecret },
    old_secrets_until: profile.oldUntil > now ? isoTime(profile.oldUntil) : null,
    dns: state.dnsAt || null,
    resolver: resolverEndpointsIn(state),
    resolves: resolvesUntil(profile) > now,
    resolves_until: isoTimeOrNull(resolvesUntil(profile) || null),
    link_url: `${url ?? state.servedAt ?? ''}/resolver/link/${profile.linkSecret}`,
    linked: linkedRangeOf(profile, now)
      ? { address: profile.linked?.replace(/\/32$/, '') ?? '', expires_at: isoTime(profile.linkedUntil) }
      : null,
    entries: (await entriesAt(session, id, profile.seq)).map(entryRecord),
    refusals: (await refusalsOf(session, id))
      .filter((refusal) => !hasTransferredSince(refusal))
      .map(({ address, reason, at }) => ({ address, reason, why: TRANSFER_REFUSALS[reason], refused_at: isoTime(at) })),
    resolvers: fetches.map(({ address, way, at, serial }) => ({
      address,
      by: way,
      fetched_at: isoTime(at),
      serial: way === 'transfer' ? serial : null,
      up_to_date: serial === (way === 'transfer' ? record.serial : contentSerialOf(profile, state)),
    })),
  };
}

function anyRangeIn(text: string): string {
  const range = canonicalRange(text.trim());
  if (range) return range;
  throw new Failure(`"${excerpt(text)}" is not an address or a range; give one such as 192.0.2.53 or 192.0.2.0/24.`);
}

async function clientsIn(
  session: Session,
  principal: Principal,
  profile: OwnedProfile,
  given: string[],
  now: number,
): Promise<string> {
  const ranges = distinct(
    given.map(anyRangeIn).map((range) => rangeAround(range.split('/')[0] ?? '', Number(range.split('/')[1]))),
  );
  if (ranges.join(' ') === profile.clients) return profile.clients;
  if (!hasRole(principal, 'operator'))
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

async function applySettings(
  session: Session,
  principal: Principal,
  input: OperationInput<'profiles set'>,
  now: number,
): Promise<void> {
  const before = await existingProfile(session, principal, input.id);
  const audience = audienceOf(before);
  const notify = input.notify && distinct(input.notify.map(targetIn)).join(' ');
  if ((notify ?? before.notify) !== before.notify && !hasRole(principal, 'operator'))
    throw new Failure(
      'Only an operator sets where NOTIFY goes; a resolver that has transferred the zone gets it on port 53.',
    );
  const filter = {
    types: input.type ? THREAT_TYPES.filter((type) => input.type?.includes(type)).join(' ') : before.types,
    minConfidence: input.min_confidence ?? before.minConfidence,
  };
  const isRefiltered = filter.types !== before.types || filter.minConfidence !== before.minConfidence;
  await updateProfile(session, before.id, {
    ...filter,
    filterSeq: isRefiltered ? await takePlace(session, before, now) : before.filterSeq,
    name: input.name ? printable(input.name.trim()) : before.name,
    fromRanges: input.from ? distinct(input.from.map((text) => rangeIn(text, audience))).join(' ') : before.fromRanges,
    notify: notify ?? before.notify,
    clients: input.clients ? await clientsIn(session, principal, before, input.clients, now) : before.clients,
    history: input.history === undefined ? before.history : historyIn(input.history),
  });
  if (input.history !== undefined) await dropOldActivity(session, now);
}

export const profileHandlers = {
  async 'profiles list'({ email }, context) {
    const { store } = context.ingest;
    const [accountId, state] = [await listedAccount(store, context.principal, email), await readState(store)];
    const profiles = await (accountId === undefined ? allProfiles(store) : profilesOf(store, accountId));
    return profiles.filter((own) => manages(context.principal, own.accountId)).map((own) => profileRecord(own, state));
  },

  'profiles add': ({ email, ...settings }, context) =>
    context.write(async (session, now) => {
      const owner = await ownerFor(session, context.principal, email, now);
      if (
        !hasRole(context.principal, 'admin') &&
        owner &&
        (await profilesOf(session, owner.id)).length >= PLAN_PROFILES[owner.plan]
      )
        throw new Failure(`Your plan has ${plural(PLAN_PROFILES[owner.plan], 'profile')}; remove one, or upgrade.`);
      const id = await addProfile(session, owner?.id ?? null, madeBy(context.principal), now);
      await applySettings(session, context.principal, { ...settings, id }, now);
      context.note(`${settings.name} (${id})${owner ? ` for ${owner.email}` : ''}`);
      return detailOf(session, context, id, now);
    }),

  'profiles show': ({ id }, context) => detailOf(context.ingest.store, context, id, context.ingest.clock()),

  'profiles set': (input, context) =>
    context.write(async (session, now) => {
      await applySettings(session, context.principal, input, now);
      const { id, ...settings } = input;
      context.note(`${id}: ${JSON.stringify(settings)}`);
      return detailOf(session, context, id, now);
    }),

  'profiles rotate': ({ id: given, grace = '24h', resolver }, context) =>
    context.write(async (session, now) => {
      const { id, token, tsigSecret } = await existingProfile(session, context.principal, given);
      const oldUntil = now + durationOf(grace, 'The grace period', 0);
      const listSecrets = { ...newProfileSecrets(), oldToken: token, oldTsigSecret: tsigSecret, oldUntil };
      await updateProfile(session, id, resolver ? newResolverSecrets() : listSecrets);
      await bumpVersion(session, 'accessVersion');
      context.note(id);
      return detailOf(session, context, id, now);
    }),

  'profiles unlink': ({ id: given }, context) =>
    context.write(async (session, now) => {
      const { id } = await existingProfile(session, context.principal, given);
      await updateProfile(session, id, { linked: null, linkedUntil: 0 });
      context.note(id);
      return detailOf(session, context, id, now);
    }),

  'profiles remove': (input, context) =>
    context.write(async (session) => {
      const { id, name } = await existingProfile(session, context.principal, input.id);
      context.note(`${name} (${id})`);
      await deleteProfile(session, id);
      return { id };
    }),
} satisfies Partial<Handlers>;
