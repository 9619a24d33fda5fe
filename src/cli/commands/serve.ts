import { once } from 'node:events';
import type { Command } from 'commander';
import { issueFirstSecrets } from '../../access/first-start.js';
import { inviteLink } from '../../access/invites.js';
import { Failure } from '../../core/failure.js';
import { chooseFromCatalogue, subscribe, subscriptionTo } from '../../feeds/subscriptions.js';
import { Ledger } from '../../ingest/transaction.js';
import type { RunningServer, ServerSettings } from '../../serve/server.js';
import { hasOperatorWithPassword } from '../../store/accounts.js';
import { allFeeds } from '../../store/feeds.js';
import { type Migrated, migrate } from '../../store/migrate.js';
import { openMemory } from '../../store/sqlite/open.js';
import type { Store } from '../../store/store.js';
import { canAsk, confirm } from '../ask.js';
import { openMigrated } from '../context.js';
import { print } from '../output.js';
import { addSettings, policyOf, SERVER_SETTINGS } from '../settings.js';
import { stopSignal } from '../stopping.js';
import { welcome } from '../welcome.js';

interface Options extends Omit<ServerSettings, 'trustProxy' | 'private' | 'demo' | 'policy'> {
  logLevel: string;
  json?: boolean;
  feeds?: string[];
}

const OFFER = 'Subscribe to the recommended open feeds? Reefbell will download them from the internet.';

export function serveCommand(program: Command): void {
  addSettings(program.command('serve').description('run the service'), SERVER_SETTINGS).action(serve);
}

async function serve(_options: unknown, command: Command): Promise<void> {
  const options = command.optsWithGlobals<Options>();
  const stopping = stopSignal();
  // Loaded here, so that the other commands start without the HTTP stack.
  const [{ startServer }, { pino, destination }] = await Promise.all([
    import('../../serve/server.js'),
    import('pino').then((m) => m.default),
  ]);
  const log = pino(
    { level: options.logLevel, base: null, formatters: { level: (level) => ({ level }) } },
    // A full disk must not end the service by way of its log.
    destination({ fd: 2, sync: true, maxLength: 2 ** 20 }).on('error', () => undefined),
  );
  const settings: ServerSettings = {
    trustProxy: [],
    private: false,
    demo: false,
    ...options,
    policy: policyOf(command),
  };

  const chosen = (options.feeds ?? []).flatMap(chooseFromCatalogue);
  const restricted = chosen.find((feed) => feed.use === 'restricted');
  if (restricted)
    throw new Failure(
      `The terms of ${restricted.name} must be accepted; use "reefbell feeds enable ${restricted.name}".`,
    );
  if (settings.demo && chosen.length > 0)
    throw new Failure('A demo has made-up threats only; leave out --feeds or --demo.');

  if (settings.smtpUrl && !settings.mailFrom) throw new Failure('Mail needs a sender; give --mail-from too.');

  const { store, migrated } = settings.demo ? await openDemoStore() : await openMigrated(command, true);
  let server: RunningServer | undefined;
  try {
    if (migrated.copy)
      log.info(`The store was upgraded to format ${migrated.to}. A copy from before is at ${migrated.copy}.`);
    server = await startServer(store, settings, Date.now, log);
    // Only once the port is ours, or a failed start would use up the keys unseen.
    const keys = await issueFirstSecrets(store, Date.now());
    const url = options.publicUrl ?? server.url;
    print(
      command,
      {
        url,
        listening: server.url,
        demo: settings.demo,
        key: keys?.live,
        test_key: keys?.test,
        operator_link: keys && inviteLink(url, keys.invite),
      },
      welcome({
        ...settings,
        url,
        listening: server.url,
        data: options.data,
        keys,
        hasOperator: await hasOperatorWithPassword(store),
      }),
    );

    const mayOffer = keys && chosen.length === 0 && !settings.demo && !options.json && canAsk();
    const accepted = mayOffer && (await allFeeds(store)).length === 0 && (await confirm(`\n${OFFER}`, stopping));
    const entries = accepted ? chooseFromCatalogue('recommended') : chosen;
    await subscribe(
      new Ledger(store, settings.policy, Date.now),
      entries.map((entry) => subscriptionTo(entry, options.catalogueMirror)),
    );
    if (!stopping.aborted) await once(stopping, 'abort');
  } finally {
    await server?.stop();
    await store.close();
  }
}

async function openDemoStore(): Promise<{ store: Store; migrated: Migrated }> {
  const store = openMemory();
  return { store, migrated: await migrate(store, { upgrade: false, now: Date.now() }) };
}
