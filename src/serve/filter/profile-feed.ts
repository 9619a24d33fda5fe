import { blockLinkKey } from '../../core/block-link.js';
import { formatCursor, headOf } from '../../core/cursor.js';
import { audienceOf } from '../../core/principal.js';
import { linkedRangeOf, resolvesUntil, USUAL_HISTORY } from '../../core/resolving.js';
import { words } from '../../core/text.js';
import type { Clock } from '../../core/time.js';
import { SECOND } from '../../core/time.js';
import type { NetworkRules } from '../../dns/resolver/networks.js';
import type { Replica } from '../../replica/replica.js';
import type { DatedEntry } from '../../sensor/matched-list.js';
import type { OwnedProfile } from '../../store/profiles.js';
import { ownEntriesAt, typesOf } from '../../store/profiles.js';
import type { Store } from '../../store/store.js';
import type { SiteRules } from './server-site-list.js';

interface Difference<Rules> {
  changed: Rules[];
  removed: string[];
}

export interface ProfileChanges {
  /** For the resolver, which is given only the profiles that it may answer. */
  networks?: Difference<NetworkRules>;
  /** For the history's thread, which keeps a profile's history until the profile is removed. */
  sites?: Difference<SiteRules> & { cursor: string };
}

/** Works out what a node's resolver has yet to be told about the profiles. */
export class ProfileFeed {
  /** For each profile, a text that stands for all that was last sent about it. */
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
    // Links and ended plans lapse with the clock, so the profiles are also looked at once a second.
    const isSame = profiles === this.last?.profiles && second === this.last.second;
    const changes = isSame ? undefined : await this.compare(profiles, now);
    const hasMoved = cursor !== this.last?.cursor;
    this.last = { profiles, second, cursor };
    if (changes) return { networks: changes.networks, sites: { ...changes.sites, cursor } };
    return hasMoved ? { sites: { changed: [], removed: [], cursor } } : {};
  }

  private async entriesOf({ id, seq }: OwnedProfile): Promise<DatedEntry[]> {
    const stored = await ownEntriesAt(this.store, id, seq);
    return stored.map(({ domain, kind, createdAt }) => ({ domain, kind, since: Math.floor(createdAt / SECOND) }));
  }

  private async compare(
    profiles: ReadonlyMap<string, OwnedProfile>,
    now: number,
  ): Promise<{ networks: Difference<NetworkRules>; sites: Difference<SiteRules> } | undefined> {
    const { epoch, cookieKey } = this.replica.state;
    const removed = [...this.sent.keys()].filter((id) => !profiles.has(id));
    const networks: Difference<NetworkRules> = { changed: [], removed: [...removed] };
    const sites: Difference<SiteRules> = { changed: [], removed };
    const sent = new Map<string, string>();
    const read = new Map<string, DatedEntry[]>();
    for (const profile of profiles.values()) {
      const { id, seq, resolverId, minConfidence } = profile;
      const [audience, isHome, history] = [
        audienceOf(profile),
        profile.isLocal === 1,
        profile.history ?? USUAL_HISTORY,
      ];
      const [resolves, linked] = [resolvesUntil(profile) > now, linkedRangeOf(profile, now)];
      const key = `${epoch} ${seq} ${audience}`;
      sent.set(id, [key, isHome, history, resolves, linked, resolverId, profile.clients].join());
      if (sent.get(id) === this.sent.get(id)) continue;
      const entryLayers: DatedEntry[][] = [];
      for (let layer: OwnedProfile | undefined = profile; layer; layer = profiles.get(layer.parentId ?? '')) {
        const entries = read.get(layer.id) ?? (await this.entriesOf(layer));
        read.set(layer.id, entries);
        entryLayers.push(entries);
      }
      const rules = { id, isHome, audience, types: typesOf(profile), minConfidence, entryLayers };
      const signing = { profileId: id, key: blockLinkKey(cookieKey, id) };
      sites.changed.push({ ...rules, key, history });
      if (!resolves) networks.removed.push(id);
      else
        networks.changed.push({
          ...rules,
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
