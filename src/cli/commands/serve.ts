import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import type { Command } from 'commander';
import type { Logger } from 'pino';
import { issueFirstSecrets } from '../../access/first-start.js';
import { inviteLink } from '../../access/invites.js';
import { Failure, Unreachable } from '../../core/failure.js';
import { resolverEndpointsIn } from '../../core/resolving.js';
import { SECOND } from '../../core/time.js';
import { resolverSettingsFrom } from '../../dns/resolver/filter-settings.js';
import { chooseFromCatalogue, subscribe, subscriptionTo } from '../../feeds/subscriptions.js';
import { createIngest } from '../../ingest/ingest.js';
import { TaskThreads } from '../../jobs/task-threads.js';
import type { RunningServer, ServerSettings } from '../../serve/server.js';
import { hasOperatorWithPassword } from '../../store/accounts.js';
import { allFeeds } from '../../store/feeds.js';
import { type Migrated, migrate } from '../../store/migrate.js';
import { openMemory } from '../../store/sqlite/open.js';
import { readState } from '../../store/state.js';
import type { Store } from '../../store/store.js';
import { canAsk, confirm } from '../ask.js';
import { openMigrated } from '../context.js';
import { savedWelcome } from '../first-start-file.js';
import { print } from '../output.js';
import { addSettings, givenPolicy, SERVER_SETTINGS } from '../settings.js';
import { stopSignal } from '../stopping.js';
import { welcome } from '../welcome.js';

interface Options extends Omit<ServerSettings, 'trustProxy' | 'private' | 'demo' | 'pinnedPolicy'> {
  logLevel: string;
  json?: boolean;
  feeds?: string[];
}

interface Opened {
  store: Store;
  migrated: Migrated;
}

/** This is shorter than the 10 seconds that Docker waits after SIGTERM before it kills a container. */
const LONGEST_STOP: number = 9 * SECOND;

const OFFER = 'Subscribe to the recommended open feeds? Reefbell will download them from the internet.';

export function serveCommand(program: Command): void {
  addSettings(program.command('serve').description('run the service'), SERVER_SETTINGS).action(serve);
}

async function serve(_options: unknown, command: Command): Promise<void> {
  const options = command.optsWithGlobals<Options>();
  // By default V8 lets each thread's heap grow to four times the live data before it collects garbage.
  setFlagsFromString('--heap-growing-percent=30');
  // Loaded here, so that the other commands start without the HTTP stack.
  const [{ startServer }, { Listener }, { pino, destination }] = await Promise.all([
    import('../../serve/server.js'),
    import('../../serve/listener.js'),
    import('pino').then((m) => m.default),
  ]);
  const log = pino(
    { level: options.logLevel, base: null, formatters: { level: (level) => ({ level }) } },
    // Errors in writing the log are ignored, so that a full disk doesn't crash the service.
    destination({ fd: 2, sync: true, maxLength: 2 ** 20 }).on('error', () => undefined),
  );
  const settings: ServerSettings = {
    trustProxy: [],
    private: false,
    demo: false,
    ...options,
    pinnedPolicy: givenPolicy(command),
  };

  const chosen = (options.feeds ?? []).flatMap(chooseFromCatalogue);
  const restricted = chosen.find((feed) => feed.use === 'restricted');
  if (restricted)
    throw new Failure(
      `The terms of ${restricted.name} must be accepted; use "reefbell feeds enable ${restricted.name}".`,
    );
  if (settings.demo && chosen.length > 0)
    throw new Failure('A demo has made-up threats only; leave out --feeds or --demo.');

  const resolver = resolverSettingsFrom(settings, 'serve');
  if (settings.demo && resolver)
    throw new Failure('A demo has made-up threats only, and protects nothing; leave out --filter or --demo.');
  if (settings.smtpUrl && !settings.mailFrom) throw new Failure('Mail needs a sender; give --mail-from too.');

  const listener = await Listener.open(settings);
  const url = options.publicUrl ?? listener.url;
  const addresses = { url, listening: listener.url, demo: settings.demo };
  let server: RunningServer | undefined;
  let opened: Opened | undefined;
  try {
    opened = settings.demo
      ? await openDemoStore()
      : await openOnceReachable(command, (fault) => {
          listener.fault = 'The store cannot be reached; the log has the cause';
          log.warn(`${fault} This node is not ready until then.`);
          print(command, { ...addresses, ready: false }, [
            `Reefbell is listening on ${listener.url}, and waits for its database.`,
          ]);
        });
    const { store, migrated } = opened;
    // With --json, a command prints only one value. If that value was printed while waiting for the database, the first
    // keys can't be shown, so they are left for a later start to issue.
    const mayPrint = !(listener.fault && options.json);
    listener.fault = undefined;
    if (migrated.copy)
      log.info(`The store was upgraded to format ${migrated.to}. A copy from before is at ${migrated.copy}.`);
    const threads = settings.demo
      ? undefined
      : new TaskThreads({ data: settings.data, databaseUrl: settings.databaseUrl });
    server = await startServer(store, settings, { clock: Date.now, log, listener, threads });
    // Before this point, a signal ends the process at once. That loses nothing, because an upgrade is one transaction.
    const stopping = stopSignal();
    stopping.addEventListener('abort', () => setTimeout(() => giveUp(log), LONGEST_STOP).unref());
    const keys = mayPrint ? await issueFirstSecrets(store, Date.now()) : undefined;
    const filtering = resolver && {
      settings: resolver,
      address: resolverEndpointsIn(await readState(store))?.plain ?? resolver.plain,
    };
    const lines = welcome({
      ...settings,
      ...addresses,
      keys,
      filtering,
      hasOperator: await hasOperatorWithPassword(store),
    });
    const mustSave = keys && !settings.demo && !options.json && !process.stdout.isTTY;
    if (!mayPrint) log.info('The store answers, and this node is ready.');
    else
      print(
        command,
        {
          ...addresses,
          ready: true,
          filter: filtering?.address,
          key: keys?.live,
          test_key: keys?.test,
          operator_link: keys && inviteLink(url, keys.invite),
        },
        mustSave ? savedWelcome(settings.data, lines) : lines,
      );

    const mayOffer = keys && chosen.length === 0 && !settings.demo && !options.json && canAsk(command);
    const accepted = mayOffer && (await allFeeds(store)).length === 0 && (await confirm(`\n${OFFER}`, stopping));
    const entries = accepted ? chooseFromCatalogue('recommended') : chosen;
    await subscribe(
      createIngest(store, Date.now),
      entries.map((entry) => subscriptionTo(entry, options.catalogueMirror)),
    );
    if (!stopping.aborted) await once(stopping, 'abort');
  } finally {
    await (server ? server.stop() : listener.close());
    await opened?.store.close();
  }
}

function giveUp(log: Logger): never {
  log.error('Stopping took too long, perhaps because another program has locked the store. No committed data is lost.');
  process.exit(1);
}

async function openOnceReachable(command: Command, onFirstFault: (fault: string) => void): Promise<Opened> {
  for (let tries = 0; ; tries++) {
    try {
      return await openMigrated(command, true);
    } catch (error) {
      if (!(error instanceof Unreachable)) throw error;
      if (tries === 0) onFirstFault(error.message);
    }
    await sleep(SECOND);
  }
}

async function openDemoStore(): Promise<Opened> {
  const store = openMemory();
  return { store, migrated: await migrate(store, { upgrade: false, now: Date.now() }) };
}
