import type { Logger } from 'pino';
import { Billing, type BillingSettings } from '../access/billing.js';
import { Credentials } from '../access/credentials.js';
import { type MailSettings, mailerFor } from '../access/mail.js';
import { Quotas } from '../access/quotas.js';
import { hashOf } from '../access/secrets.js';
import { messageOf } from '../core/failure.js';
import type { Policy } from '../core/policy.js';
import type { Clock } from '../core/time.js';
import { buildApp, type ConnectionLimits } from './http/app.js';
import { Proxies } from './http/proxies.js';
import type { Services } from './http/route.js';
import { Traffic } from './http/traffic.js';
import { Ledger } from '../ingest/transaction.js';
import { Chores } from '../jobs/job-runner.js';
import { startDuties } from '../service/duties.js';
import { type FeedSettings, runFeeds } from '../jobs/feeds.js';
import { listen, stopListening } from './listen.js';
import { declareMode } from '../service/mode.js';
import { playSandbox, startSandbox } from './sandbox/sandbox.js';
import { VERSION } from './version.js';
import { type Surroundings, watchStore } from '../service/watch.js';
import { Leadership } from '../jobs/leadership.js';
import { SERVER_LEASE, takeLease } from '../store/leases.js';
import { updateState } from '../store/state.js';
import type { Store } from '../store/store.js';
import type { Views } from '../publish/views.js';

export interface ServerSettings extends FeedSettings, MailSettings, BillingSettings, ConnectionLimits {
  host: string;
  port: number;
  publicUrl?: string;
  redisUrl?: string;
  catalogueMirror?: string;
  trustProxy: string[];
  private: boolean;
  demo: boolean;
  policy: Policy;
}

export interface RunningServer {
  url: string;
  /** Ends streams, lets answers under way finish, and saves the counts. The store stays open. */
  stop(): Promise<void>;
}

/** Wires the service together on an open store. */
export async function startServer(
  store: Store,
  settings: ServerSettings,
  clock: Clock,
  log: Logger,
): Promise<RunningServer> {
  const chores = new Chores(log);
  const surroundings: Surroundings = { clock, log, chores };
  const ledger = new Ledger(store, settings.policy, clock);
  const leadership = new Leadership(store, clock);

  /** What to undo, the last first. */
  const started: ((() => unknown) | undefined)[] = [];
  async function stop(): Promise<void> {
    for (const undo of started.splice(0).reverse())
      await Promise.resolve(undo?.()).catch((error) => log.error(messageOf(error)));
  }

  try {
    started.push(await takeLease(store, SERVER_LEASE, clock, async () => true));
    started.push(
      await declareMode(ledger, settings.private),
      () => leadership.resign(),
      () => chores.stop(),
    );
    if (settings.demo) await playSandbox(store, surroundings);
    const live = await watchStore(store, settings.policy, surroundings);
    const credentials = new Credentials(store);
    live.follower.onPoll((state, before) => state.accessVersion !== before.accessVersion && credentials.forget());

    const prefix = `reefbell:${hashOf(live.follower.state.cookieKey).slice(0, 8)}:`;
    const shared = settings.redisUrl
      ? await (await import('../access/shared-counts.js')).SharedCounts.open(settings.redisUrl, prefix, log)
      : undefined;
    started.push(() => shared?.close());
    const quotas = await Quotas.load(store, clock(), shared);
    started.push(() => quotas.save(clock()));

    let sandbox: Promise<Views> | undefined;
    const services: Services = {
      live,
      sandbox: () => (sandbox ??= startSandbox(surroundings)),
      ledger,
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
      ownUrl: (): string => settings.publicUrl ?? url,
      catalogueMirror: settings.catalogueMirror,
      sendMail: mailerFor(settings),
      billing: await Billing.open(settings, store, clock),
    };
    const app = buildApp(services, settings);
    const url: string = await listen(app, settings.host, settings.port);
    const scheduler = runFeeds(ledger, leadership, settings, surroundings);
    started.push(async () => {
      const closed = stopListening(app);
      for (const views of [live, await sandbox]) views?.stream.endAll();
      await closed;
      await chores.stop();
      await scheduler.settled();
    });
    await store.write((session) => updateState(session, { servedAt: services.ownUrl() }));
    startDuties(services, surroundings);
    return { url, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
