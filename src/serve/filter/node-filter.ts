import { Worker } from 'node:worker_threads';
import type { Logger } from 'pino';
import type { Audience } from '../../core/audience.js';
import { AUDIENCES, perAudience } from '../../core/audience.js';
import type { Campaigns } from '../../core/campaigns/campaigns.js';
import type { ExemptionPart } from '../../core/exemptions.js';
import { gradeOf, packChanges } from '../../core/listings.js';
import { Coalescer } from '../../core/mutex.js';
import type { Remote } from '../../core/thread-link.js';
import { linkThreads } from '../../core/thread-link.js';
import { SECOND } from '../../core/time.js';
import { within } from '../../core/within.js';
import type {
  ListingsFollower,
  ResolverFunctions,
  ResolverThread,
  ResolverThreadSettings,
} from '../../dns/resolver/resolver-thread.js';
import { startResolverThread } from '../../dns/resolver/resolver-thread.js';
import type { Ingest } from '../../ingest/ingest.js';
import type { Dependencies } from '../../jobs/dependencies.js';
import { makeLocalProfile } from '../../operations/profiles.js';
import type { Publisher } from '../../publish/publisher.js';
import type { ExemptionTable } from '../../replica/exemption-tables.js';
import type { IndexObserver, ObservedChange } from '../../replica/index/keeper.js';
import { bearsOnResolvers } from '../../replica/index/keeper.js';

import { claimHistoryFolder } from './histories.js';
import type { HistoryFunctions, HistoryOwner, HistoryWorkerData } from './history-worker.js';
import { ProfileFeed } from './profile-feed.js';
import type { SiteIntake } from './server-site.js';
import { siteIntake } from './site-intake.js';
import { UnlistedFeed } from './unlisted-feed.js';

/**
 * How long the resolver waits at start-up for the protection lists. It then starts without them, and only the queries
 * that need those lists fail until they are loaded.
 */
const PATIENCE_FOR_PROTECTIONS: number = SECOND;
/** The history thread has a low priority, so on a busy machine it can need many seconds to save its last lookups. */
const LONGEST_CLOSE: number = 20 * SECOND;

export interface NodeFilterParts {
  ingest: Ingest;
  live: Publisher;
  /** The URL at which the resolver's users reach the service. */
  serviceUrl: string;
}

/** A node's filtering resolver and the thread that keeps its history. Both follow the node's replica. */
export class NodeFilter implements IndexObserver {
  readonly resolver: Remote<ResolverFunctions>;
  private readonly thread: ResolverThread;
  private readonly history: Remote<HistoryFunctions>;
  private readonly historyWorker: Worker;
  private readonly releaseFolder: () => void;
  /** The functions that the history thread may call. Those of `SiteIntake` are added once the replica has loaded. */
  private readonly forHistory: HistoryOwner & Partial<SiteIntake>;
  /** The latest call to the resolver. The resolver handles calls in order, so when this one settles, all have. */
  private lastSent: Promise<unknown> = Promise.resolve();
  private readonly sentCampaigns: Record<Audience, string> = perAudience(() => '');
  private readonly sentExemptions: Partial<Record<ExemptionPart, string>> = {};

  constructor(
    readonly settings: ResolverThreadSettings,
    data: string,
    log: Logger,
  ) {
    const { directory, release } = claimHistoryFolder(data);
    const say = (message: string): void => log.warn(message);
    this.releaseFolder = release;
    this.thread = startResolverThread(settings, say);
    this.resolver = this.thread.resolver;
    const { lookupsPort } = this.thread;
    this.historyWorker = new Worker(new URL('./history-worker.js', import.meta.url), {
      workerData: { directory, homeNets: settings.homeNets, lookupsPort } satisfies HistoryWorkerData,
      transferList: [lookupsPort],
    });
    this.historyWorker.on('error', (error) =>
      log.error({ err: error }, 'The resolver goes on, but keeps no history and raises no alerts until a restart.'),
    );
    this.forHistory = { say, roundTrip: () => undefined };
    this.history = linkThreads(this.historyWorker, this.forHistory);
  }

  beginLoad(): void {
    this.tellBoth((thread) => thread.beginListings());
  }

  takeChanges(changes: readonly ObservedChange[]): void {
    const relevant = changes.filter(bearsOnResolvers).map(({ action, value, audiences, type, score, listedAt }) => ({
      value,
      audiences,
      listedAt: Math.floor(listedAt / SECOND),
      grade: action === 'removed' ? 0 : gradeOf(type, score),
    }));
    const packed = packChanges(relevant);
    if (relevant.length > 0) this.tellBoth((thread) => thread.changeListings(packed));
  }

  endLoad(): void {
    this.tellBoth((thread) => thread.endListings());
  }

  /** Sends the resolver the whole list and every profile, and only then opens its ports. */
  async start({ ingest, live, serviceUrl }: NodeFilterParts, { jobs }: Dependencies): Promise<void> {
    const { store, clock } = ingest;
    const { replica } = live;
    Object.assign(
      this.forHistory,
      siteIntake(ingest, () => live.showWrites()),
    );
    const profiles = new ProfileFeed(store, replica, clock, serviceUrl);
    const sending = new Coalescer(async () => {
      for (const audience of AUDIENCES) this.sendCampaigns(audience, replica.known.campaigns[audience]);
      const { networks, sites } = await profiles.changes();
      if (networks) this.lastSent = this.resolver.changeNetworks(networks.changed, networks.removed);
      if (sites) void this.history.changeSites(sites.changed, sites.removed, sites.cursor);
      // Don't wait for the protection lists, because a million entries take seconds to read.
      replica.exemptions.prompt('protections').then(
        (table) => this.sendExemptions('protections', table),
        () => undefined,
      );
      this.sendExemptions('allows', await replica.exemptions.latest('allows'));
      await this.lastSent;
    });
    live.showToResolver = () => sending.run();
    replica.on('applied', () => void sending.run().catch(() => undefined));

    // If the operator removes the profile `local`, which the server's own network uses, it is created again.
    async function keepLocalProfile(): Promise<void> {
      if ([...replica.known.profiles.values()].some(({ isLocal }) => isLocal)) return;
      await store.write((session) => makeLocalProfile(session, clock()));
      await replica.catchUp();
    }
    await keepLocalProfile();
    await within(PATIENCE_FOR_PROTECTIONS, replica.exemptions.latest('protections'));
    await sending.run();
    await this.resolver.listen();
    jobs.every(SECOND / 4, 'giving the resolver its profiles', () => sending.run());
    jobs.every(SECOND / 4, 'making the profile local', keepLocalProfile);
    const unlisted = new UnlistedFeed(store, this.history, clock);
    jobs.every(SECOND, 'giving the history the unlisted names', (signal) =>
      unlisted.sendNew(replica.state.countsVersion, signal),
    );
  }

  async stop(): Promise<void> {
    await this.thread.stop();
    await within(LONGEST_CLOSE, this.history.close()).catch(() => undefined);
    await this.historyWorker.terminate();
    this.releaseFolder();
  }

  private tellBoth(tell: (thread: Remote<ListingsFollower>) => Promise<void>): void {
    this.lastSent = tell(this.resolver);
    void tell(this.history);
  }

  private sendCampaigns(audience: Audience, { all, version }: Campaigns): void {
    if (version === this.sentCampaigns[audience]) return;
    this.sentCampaigns[audience] = version;
    this.lastSent = this.resolver.setCampaigns(audience, all);
    void this.history.setCampaigns(audience, all);
  }

  private sendExemptions(part: ExemptionPart, { hashes, version }: ExemptionTable): void {
    if (version !== this.sentExemptions[part]) this.lastSent = this.resolver.setExemptions(part, hashes);
    this.sentExemptions[part] = version;
  }
}
