import { blockLinkKey } from '../../core/block-link.js';
import { batchesOf, distinct, groupBy } from '../../core/collections.js';
import { formatCursor, headOf } from '../../core/cursor.js';
import { audienceOf } from '../../core/principal.js';
import { blocksCampaigns, linkedRangeOf, resolvesUntil, USUAL_HISTORY } from '../../core/resolving.js';
import { words } from '../../core/text.js';
import type { Clock } from '../../core/time.js';
import { SECOND } from '../../core/time.js';
import type { NetworkRules } from '../../dns/resolver/networks.js';
import type { Replica } from '../../replica/replica.js';
import type { DatedEntry } from '../../sensor/matched-list.js';
import type { OwnedProfile } from '../../store/profiles.js';
import { ownEntriesOf, typesOf } from '../../store/profiles.js';
import type { Store } from '../../store/store.js';
import type { SiteRules } from './server-site-list.js';

interface Difference<Rules> {
  changed: Rules[];
  removed: string[];
}

export interface ProfileChanges {
  /** The changes for the resolver, which is given only the profiles that it may answer. */
  networks?: Difference<NetworkRules>;
  /**
   * The changes for the history thread. It is given every profile, because a history is kept until its profile is
   * removed.
   */
  sites?: Difference<SiteRules> & { cursor: string };
}

const READ_AT_ONCE = 100;

/** Returns a profile followed by its ancestors, nearest first. */
function lineOf(profile: OwnedProfile, all: ReadonlyMap<string, OwnedProfile>): OwnedProfile[] {
  const parent = all.get(profile.parentId ?? '');
  return parent ? [profile, ...lineOf(parent, all)] : [profile];
}

/** Returns a string that changes whenever any of the profile's data that the resolver uses changes. */
function fingerprintOf(profile: OwnedProfile, epoch: string, now: number): string {
  const { seq, isLocal, history, resolverId, clients } = profile;
  return [
    epoch,
    seq,
    audienceOf(profile),
    isLocal,
    history,
    resolvesUntil(profile) > now,
    linkedRangeOf(profile, now),
    resolverId,
    clients,
  ].join();
}

/** Works out which changes to the profiles a node's resolver hasn't been sent yet. */
export class ProfileFeed {
  /** For each profile's id, the fingerprint of the version that was sent last. */
  private sent = new Map<string, string>();
  private last: { profiles: unknown; second: number; cursor: string } | undefined;

  constructor(
    private readonly store: Store,
    private readonly replica: Replica,
    private readonly clock: Clock,
    private readonly serviceUrl: string,
  ) {}

  async changes(): Promise<ProfileChanges> {
    const { profiles } = this.replica.known;
    const now = this.clock();
    const [second, cursor] = [Math.floor(now / SECOND), formatCursor(headOf(this.replica.applied.state))];
    // Linked addresses and plans expire without any write, so the profiles are also compared once a second.
    const isSame = profiles === this.last?.profiles && second === this.last.second;
    const changes = isSame ? undefined : await this.compare(profiles, now);
    const hasMoved = cursor !== this.last?.cursor;
    this.last = { profiles, second, cursor };
    if (changes) return { networks: changes.networks, sites: { ...changes.sites, cursor } };
    return hasMoved ? { sites: { changed: [], removed: [], cursor } } : {};
  }

  /**
   * Reads the allows and blocks of some profiles and their ancestors, by profile id. The reads are batched, because a
   * change to one parent can affect a thousand profiles.
   */
  private async entriesOf(
    changed: readonly OwnedProfile[],
    all: ReadonlyMap<string, OwnedProfile>,
  ): Promise<Map<string, DatedEntry[]>> {
    const entries = new Map<string, DatedEntry[]>();
    for (const batch of batchesOf(distinct(changed.flatMap((profile) => lineOf(profile, all))), READ_AT_ONCE)) {
      const stored = groupBy(await ownEntriesOf(this.store, batch), ({ profileId }) => profileId);
      for (const [id, own] of stored)
        entries.set(
          id,
          own.map(({ domain, kind, createdAt }) => ({ domain, kind, since: Math.floor(createdAt / SECOND) })),
        );
    }
    return entries;
  }

  private async compare(
    profiles: ReadonlyMap<string, OwnedProfile>,
    now: number,
  ): Promise<{ networks: Difference<NetworkRules>; sites: Difference<SiteRules> } | undefined> {
    const { epoch, cookieKey } = this.replica.state;
    const removed = [...this.sent.keys()].filter((id) => !profiles.has(id));
    const networks: Difference<NetworkRules> = { changed: [], removed: [...removed] };
    const sites: Difference<SiteRules> = { changed: [], removed };
    const sent = new Map([...profiles].map(([id, profile]) => [id, fingerprintOf(profile, epoch, now)]));
    const changed = [...profiles.values()].filter(({ id }) => sent.get(id) !== this.sent.get(id));
    const entries = await this.entriesOf(changed, profiles);
    for (const profile of changed) {
      const { id, seq, resolverId, minConfidence } = profile;
      const [audience, isHome, history] = [
        audienceOf(profile),
        profile.isLocal === 1,
        profile.history ?? USUAL_HISTORY,
      ];
      const [resolves, linked] = [resolvesUntil(profile) > now, linkedRangeOf(profile, now)];
      const key = `${epoch} ${seq} ${audience}`;
      const entryLayers = lineOf(profile, profiles).map((layer) => entries.get(layer.id) ?? []);
      const rules = { id, isHome, audience, types: typesOf(profile), minConfidence, entryLayers };
      const signing = { profileId: id, key: blockLinkKey(cookieKey, id) };
      sites.changed.push({ ...rules, key, history });
      if (!resolves) networks.removed.push(id);
      else
        networks.changed.push({
          ...rules,
          campaignTypes: blocksCampaigns(profile, profiles) ? rules.types : [],
          resolverId,
          clients: words(profile.clients),
          linked,
          signing,
          serviceUrl: this.serviceUrl,
        });
    }
    this.sent = sent;
    return sites.changed.length + removed.length > 0 ? { networks, sites } : undefined;
  }
}
