import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '../../client/client.js';
import type { SensorNews } from '../../contract/sensor.js';
import { bytesOf } from '../../core/bytes.js';
import type { ExemptionPart } from '../../core/exemptions.js';
import { EXEMPTION_PARTS, versionOfExemptions } from '../../core/exemptions.js';
import { messageOf } from '../../core/failure.js';
import { packChanges } from '../../core/listings.js';
import type { Remote } from '../../core/thread-link.js';
import { THREAT_TYPES } from '../../core/threat.js';
import { SECOND } from '../../core/time.js';
import type { NetworkRules } from '../../dns/resolver/networks.js';
import type { ResolverFunctions } from '../../dns/resolver/resolver-thread.js';
import { replaceFile } from '../../formats/writers/replace-file.js';
import type { ListStep, ListWatcher } from '../list-copy.js';
import { entriesOf, type ListCopy } from '../list-copy.js';
import { appendToListJournal } from '../list-file.js';
import { ForeignState } from '../ownership.js';
import { SITE_AUDIENCE } from '../removed-names.js';
import type { LocalSite } from '../site.js';
import type { Uplink } from '../uplink.js';

/** The least pause between two rounds, which bounds the requests that a fast-changing list costs the server. */
const LEAST_GAP = 50;
const RETRY_REFUSED: number = 30 * SECOND;
const RETRY_SAVE: number = 10 * SECOND;
const LARGEST_JOURNAL: number = 16 * 2 ** 20;

export interface ListFollowerParts {
  list: ListCopy;
  client: Client;
  uplink: Uplink;
  resolver: Remote<ResolverFunctions>;
  directory: string;
  server: string;
  site: LocalSite;
  onProfile(): void;
  signal: AbortSignal;
}

/** Keeps a site's resolver on the server's latest list, and keeps that list on disk for the next start. */
export class ListFollower implements ListWatcher {
  private seen: SensorNews | undefined;
  private readonly exemptionVersions: Partial<Record<ExemptionPart, string>> = {};
  /**
   * The journal's size. It is set to infinity if the journal has missed a step, which forces a save of the whole list.
   */
  private journalBytes: number = Number.POSITIVE_INFINITY;
  private readonly unsavedExemptions = new Map<ExemptionPart, Uint8Array>();
  private saveFailedAt: number = Number.NEGATIVE_INFINITY;

  constructor(private readonly parts: ListFollowerParts) {
    parts.list.watcher = this;
  }

  /** Gives the resolver the saved list. If there is none, it tries the server once. */
  async start(): Promise<void> {
    const { list, resolver, site } = this.parts;
    for (const part of EXEMPTION_PARTS) {
      if (existsSync(this.pathOf(part))) await this.useExemptions(part, readFileSync(this.pathOf(part)));
    }
    await resolver.setCampaigns(SITE_AUDIENCE, list.campaigns.all);
    await this.sendNetwork();
    if (list.cursor !== undefined) await resolver.setListings(list.listings.withoutTimes());
    else await this.round();
    if (list.cursor === undefined) site.warn('There is no saved list, so queries fail until the server has sent one.');
  }

  async run(): Promise<void> {
    const { list, site, signal } = this.parts;
    while (!signal.aborted) {
      let pause = LEAST_GAP;
      try {
        await this.round();
      } catch (error) {
        if (error instanceof ForeignState || list.cursor === undefined) throw error;
        site.warn(`${messageOf(error)} The resolver goes on with the list that it has.`);
        pause = RETRY_REFUSED;
      }
      await sleep(pause, undefined, { signal }).catch(() => undefined);
    }
  }

  onStep(step: ListStep): void {
    const { resolver, directory, onProfile } = this.parts;
    // The step is saved before the resolver uses it, so that a kill can't take back a block that a device has seen.
    try {
      if (this.journalBytes < LARGEST_JOURNAL) this.journalBytes += appendToListJournal(directory, step);
    } catch {
      this.journalBytes = Number.POSITIVE_INFINITY;
    }
    if (step.changes.length > 0) void resolver.changeListings(packChanges(step.changes));
    if (step.profile) void this.sendNetwork().then(onProfile, () => undefined);
  }

  onDownload(): void {
    const { resolver, list } = this.parts;
    this.journalBytes = Number.POSITIVE_INFINITY;
    this.saveIfDue();
    void resolver.setListings(list.listings.withoutTimes());
  }

  /** Waits until the server has news, and takes the news in. */
  private async round(): Promise<void> {
    const { list, client, uplink, signal } = this.parts;
    this.saveIfDue();
    let news: SensorNews | undefined;
    const isAnswered = await uplink.attempt(async () => {
      news = await client.sensorNews({ after: list.cursor || undefined, seen: this.seen?.version }, { signal });
    });
    if (!isAnswered || !news || (news.orders !== this.seen?.orders && !(await uplink.checkIn(undefined)))) return;
    const { exemptions } = news;
    const isCurrent = await uplink.attemptWithList(async () => {
      // At the first start the exemptions come first, so that no protected name is ever blocked for its address.
      if (list.cursor === undefined) await this.followExemptions(exemptions);
      await list.refresh(client, uplink.orders?.profile, signal);
      await this.followCampaigns();
      await this.followExemptions(exemptions);
    });
    if (!isCurrent) return;
    this.seen = news;
    if (list.cursor === undefined) list.startEmpty(uplink.orders?.profile);
    this.saveIfDue();
  }

  private async followCampaigns(): Promise<void> {
    const { list, client, uplink, resolver, site, signal } = this.parts;
    const before = list.campaigns;
    await list.campaignCopy.follow(client, uplink.orders?.campaigns ?? '', site.warn, signal);
    if (list.campaigns !== before) await resolver.setCampaigns(SITE_AUDIENCE, list.campaigns.all);
  }

  private async followExemptions(versions: SensorNews['exemptions']): Promise<void> {
    const { client, signal } = this.parts;
    for (const part of EXEMPTION_PARTS) {
      if (this.exemptionVersions[part] === versions[part]) continue;
      const bytes = await client.sensorExemptions(part, { signal });
      await this.useExemptions(part, bytes);
      this.unsavedExemptions.set(part, bytes);
      this.saveIfDue();
    }
  }

  private useExemptions(part: ExemptionPart, bytes: Uint8Array): Promise<void> {
    const hashes = new Float64Array(bytes.length >> 3);
    bytesOf(hashes).set(bytes.subarray(0, hashes.byteLength));
    this.exemptionVersions[part] = versionOfExemptions(hashes);
    return this.parts.resolver.setExemptions(part, hashes);
  }

  private sendNetwork(): Promise<void> {
    const { list, resolver, server } = this.parts;
    const { profile } = list;
    const network: NetworkRules = {
      ...{ id: 'site', isHome: true, resolverId: undefined, clients: [], linked: undefined, serviceUrl: server },
      // The copy holds only what has passed the profile's filter.
      ...{ audience: SITE_AUDIENCE, types: THREAT_TYPES, minConfidence: 0, entryLayers: [entriesOf(profile)] },
      campaignTypes: profile?.block_campaigns ? profile.type : [],
      signing: profile ? { profileId: profile.id, key: profile.link_key } : undefined,
    };
    return resolver.changeNetworks([network], []);
  }

  /** Saves the list to disk if that is due. A failure only warns, because the resolver must keep following the list. */
  private saveIfDue(): void {
    const { list, directory, site } = this.parts;
    if (site.monotonic() - this.saveFailedAt < RETRY_SAVE) return;
    try {
      for (const [part, bytes] of this.unsavedExemptions) {
        replaceFile(this.pathOf(part), [bytes]);
        this.unsavedExemptions.delete(part);
      }
      list.campaignCopy.save(directory);
      if (this.journalBytes < LARGEST_JOURNAL || list.cursor === undefined) return;
      list.save(directory);
      this.journalBytes = 0;
    } catch (error) {
      this.saveFailedAt = site.monotonic();
      site.warn(`${messageOf(error)} The resolver goes on, but a restart would begin with an older list.`);
    }
  }

  private pathOf(part: ExemptionPart): string {
    return join(this.parts.directory, `${part}.bin`);
  }
}
