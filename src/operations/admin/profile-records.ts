import { audienceOf } from '../../core/principal.js';
import { linkedRangeOf, resolverEndpointsIn, resolvesUntil, USUAL_HISTORY } from '../../core/resolving.js';
import { words } from '../../core/text.js';
import { DAY, isoTime, isoTimeOrNull } from '../../core/time.js';
import { TRANSFER_REFUSALS } from '../../core/transfer-refusals.js';
import { isUpToDate, serialOfProfile, zoneNameOf } from '../../publish/profiles/view.js';
import { accountById } from '../../store/accounts.js';
import { refusalsOf } from '../../store/profile-refusals.js';
import { ancestryOf, effectiveEntries, fetchesOf, type OwnedProfile, typesOf } from '../../store/profiles.js';
import { readState } from '../../store/state.js';
import type { Session } from '../../store/store.js';
import type { ProfileEntry, ProfileRefusal } from '../../store/tables/profiles.js';
import type { State } from '../../store/tables/state.js';
import { existingProfile } from './find-profile.js';
import type { OperationContext } from './handler.js';

export function entryRecord({ domain, kind, createdAt, expiresAt }: ProfileEntry) {
  return { domain, kind, created_at: isoTime(createdAt), expires_at: isoTimeOrNull(expiresAt) };
}

export function profileRecord(profile: OwnedProfile, state: State) {
  return {
    id: profile.id,
    name: profile.name,
    email: profile.email,
    audience: audienceOf(profile),
    type: [...typesOf(profile)],
    min_confidence: profile.minConfidence,
    block_campaigns: profile.blocksCampaigns === 1,
    parent: profile.parentId,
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

export async function profileDetail(session: Session, { url }: OperationContext, given: string, now: number) {
  const profile = await existingProfile(session, given);
  const { id } = profile;
  const state = await readState(session);
  const record = profileRecord(profile, state);
  const fetches = await fetchesOf(session, id);
  const entries = await effectiveEntries(session, id);
  const ancestors = (await ancestryOf(session, id)).slice(1).map((own) => ({ id: own.id, name: own.name }));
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
    entries: entries.filter(({ profileId }) => profileId === id).map(entryRecord),
    provider: (await accountById(session, profile.providerId ?? ''))?.email ?? null,
    ancestors,
    inherited: ancestors.flatMap((from) =>
      entries.filter(({ profileId }) => profileId === from.id).map((entry) => ({ ...entryRecord(entry), from })),
    ),
    refusals: (await refusalsOf(session, id))
      .filter((refusal) => !hasTransferredSince(refusal))
      .map(({ address, reason, at }) => ({ address, reason, why: TRANSFER_REFUSALS[reason], refused_at: isoTime(at) })),
    resolvers: fetches.map(({ address, way, at, serial }) => ({
      address,
      by: way,
      fetched_at: isoTime(at),
      serial: way === 'transfer' ? serial : null,
      up_to_date: isUpToDate({ way, serial }, profile, state),
    })),
  };
}
