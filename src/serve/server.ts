import { randomUUID } from 'node:crypto';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Billing, type BillingSettings } from '../access/billing.js';
import { Credentials } from '../access/credentials.js';
import { type MailSettings, mailerFor } from '../access/mail.js';
import { Quotas } from '../access/quotas.js';
import { hashOf } from '../access/secrets.js';
import { Dispatcher } from '../consumers/webhooks/dispatcher.js';
import { messageOf } from '../core/failure.js';
import type { PolicyValues } from '../core/policy.js';
import { resolverSettingsFrom } from '../dns/resolver/filter-settings.js';
import { createIngest } from '../ingest/ingest.js';
import { BackgroundTasks } from '../jobs/background.js';
import type { Dependencies } from '../jobs/dependencies.js';
import { type FeedSettings, runFeeds } from '../jobs/feeds.js';
import { JobRunner } from '../jobs/job-runner.js';
import { Leadership } from '../jobs/leadership.js';
import type { TaskThreads } from '../jobs/task-threads.js';
import { runTask } from '../jobs/tasks.js';
import type { Publisher } from '../publish/publisher.js';
import { SavedIndex } from '../replica/index/saved-index.js';
import { isLeased, SERVER_LEASE, takeLease } from '../store/leases.js';
import { allowForRollback } from '../store/rollback.js';
import { updateState } from '../store/state.js';
import type { Session, Store } from '../store/store.js';
import { BlockPagePort } from './filter/block-page.js';
import { NodeFilter } from './filter/node-filter.js';
import type { FilterSettings } from './filter/serve-filter.js';
import { serveFilter } from './filter/serve-filter.js';
import { answerCommands, followStore } from './follow-store.js';
import type { ConnectionLimits } from './http/app.js';
import { Proxies } from './http/proxies.js';
import type { Services } from './http/services.js';
import { Traffic } from './http/traffic.js';
import type { Listener } from './listener.js';
import { playSandbox, startSandbox } from './sandbox/sandbox.js';
import { serveZones, type ZoneSettings } from './serve-zones.js';
import { startJobs } from './start-jobs.js';
import { buildDigest, VERSION } from './version.js';

export interface ServerSettings
  extends FeedSettings,
    MailSettings,
    BillingSettings,
    ConnectionLimits,
    ZoneSettings,
    FilterSettings {
  host: string;
  port: number;
  publicUrl?: string;
  redisUrl?: string;
  contact?: string;
  catalogueMirror?: string;
  trustProxy: string[];
  private: boolean;
  demo: boolean;
  /** The scoring values from the server's flags. They override the stored policy. */
  pinnedPolicy: PolicyValues;
}

export interface RunningServer {
  url: string;
  /** Settles once the answers show everything that has been committed. */
  showWrites(): Promise<void>;
  /** Ends streams, lets answers under way finish, and saves the counts. The store stays open. */
  stop(): Promise<void>;
}

export interface Place extends Omit<Dependencies, 'jobs'> {
  /** The caller opens the port first, so that a second server on a busy port fails before it can change the store. */
  listener: Listener;
  /**
   * The threads for long work. Without them, the work runs on the serving thread, which an in-memory store requires.
   */
  threads?: TaskThreads;
}

/** Wires the service together on an open store, and settles when it is ready. */
export async function startServer(
  store: Store,
  settings: ServerSettings,
  { clock, log, listener, threads }: Place,
): Promise<RunningServer> {
  const jobs = new JobRunner(log);
  const dependencies: Dependencies = { clock, log, jobs };
  const ingest = createIngest(store, clock);
  const leadership = new Leadership(store, clock);
  const background = new BackgroundTasks(
    (...task) => (threads ? threads.execute(...task) : runTask(ingest, ...task)),
    log,
  );
  const { url } = listener;
  const ownUrl = settings.publicUrl ?? url;

  /** The clean-up for each part that has started. `stop` runs them in reverse order. */
  const started: ((() => unknown) | undefined)[] = [];
  async function stop(): Promise<void> {
    for (const undo of started.splice(0).reverse())
      await Promise.resolve(undo?.()).catch((error) => log.error(messageOf(error)));
  }

  try {
    const leaseId = randomUUID();
    const joinNodes = async (session: Session): Promise<boolean> => {
      if (!(await isLeased(session, SERVER_LEASE, clock())))
        await allowForRollback(session, store.identity?.() ?? '', clock());
      return true;
    };
    started.push(await takeLease(store, SERVER_LEASE, clock, joinNodes, leaseId));
    started.push(
      () => leadership.resign(),
      () => jobs.stop(),
    );
    if (settings.demo) await playSandbox(store, dependencies);
    // Commands read these values, so that they can print links and score evidence as the server does.
    await store.write((session) =>
      updateState(session, { servedAt: ownUrl, pinnedPolicy: JSON.stringify(settings.pinnedPolicy) }),
    );
    const resolverSettings = resolverSettingsFrom(settings, 'serve');
    const filter = resolverSettings && new NodeFilter(resolverSettings, settings.data, log);
    // The resolver's history must not be lost, so the resolver stops before the index, which is only a cache, is saved.
    let saveIndex: (() => unknown) | undefined;
    started.push(
      () => saveIndex?.(),
      () => filter?.stop(),
    );
    const saved = settings.demo
      ? undefined
      : new SavedIndex(join(settings.data, 'index'), buildDigest(), (text) => log.warn(text));
    const cacheDirectory = settings.demo ? undefined : settings.databaseUrl ? tmpdir() : settings.data;
    const live = await followStore(store, dependencies, cacheDirectory, filter, saved);
    saveIndex = () => saved && live.replica.save(saved);
    const credentials = new Credentials(store);
    live.replica.on('known', (state, before) => state.accessVersion !== before.accessVersion && credentials.forget());
    live.replica.on('lost', () => credentials.forget());

    const prefix = `reefbell:${hashOf(live.replica.state.cookieKey).slice(0, 8)}:`;
    const shared = settings.redisUrl
      ? await (await import('../access/shared-counts.js')).SharedCounts.open(settings.redisUrl, prefix, log)
      : undefined;
    started.push(() => shared?.close());
    const quotas = await Quotas.load(store, clock(), shared);
    started.push(() => quotas.save(clock()));

    const dns = await serveZones(store, live, settings, ownUrl, dependencies);
    started.push(
      () => live.fetches.save(),
      () => dns?.stop(),
    );

    const blockPage = new BlockPagePort();
    started.push(() => blockPage.close());
    // A demo's store doesn't know the real profiles, so their histories in the data directory would be deleted as
    // unused.
    if (!settings.demo)
      await serveFilter(filter, settings, { ingest, live, serviceUrl: ownUrl, blockPage }, dependencies);
    let sandbox: Promise<Publisher> | undefined;
    const services: Services = {
      live,
      dns,
      resolver: filter?.resolver,
      sandbox: () => (sandbox ??= startSandbox(dependencies)),
      ingest,
      background,
      credentials,
      quotas,
      leadership,
      proxies: new Proxies(settings.trustProxy, log),
      traffic: new Traffic(log),
      clock,
      log,
      version: VERSION,
      isPrivate: settings.private,
      isDemo: settings.demo,
      publicUrl: settings.publicUrl,
      ownUrl: (): string => ownUrl,
      catalogueMirror: settings.catalogueMirror,
      contact: settings.contact,
      feedTimeout: settings.feedTimeout,
      sendMail: mailerFor(settings),
      billing: await Billing.open(settings, store, clock),
    };
    listener.attach(services);
    blockPage.services = services;
    answerCommands(store, live, leaseId, dependencies);
    const scheduler = runFeeds(ingest, leadership, background, settings, dependencies);
    const webhooks = new Dispatcher(services);
    started.push(() => webhooks.settled());
    startJobs(services, background, webhooks, dependencies);
    started.push(async () => {
      const closed = listener.close();
      live.sensorNews.close();
      for (const stream of [...live.streams, ...((await sandbox)?.streams ?? [])]) stream.endAll();
      await closed;
      await Promise.all([jobs.stop(), background.stop()]);
      threads?.endAll();
      await scheduler.settled();
    });
    return { url, stop, showWrites: () => live.showWrites() };
  } catch (error) {
    await stop();
    throw error;
  }
}
