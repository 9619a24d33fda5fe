import { type Command, Option } from 'commander';
import { Failure } from '../../core/failure.js';
import { plural, printable } from '../../core/text.js';
import { THREAT_TYPES, type ThreatType } from '../../core/threat.js';
import { HOUR, MINUTE, SECOND } from '../../core/time.js';
import { catalogueFeed } from '../../feeds/catalogue.js';
import type { Pulled } from '../../feeds/pull.js';
import {
  chooseFromCatalogue,
  ownFeed,
  type Subscription,
  subscribe,
  subscriptionTo,
} from '../../feeds/subscriptions.js';
import { canAsk, confirm } from '../ask.js';
import { withChange } from '../context.js';
import { print } from '../output.js';
import { withProgress } from '../progress.js';
import { addSettings, CATALOGUE_SETTINGS, PULL_SETTINGS, SUBSCRIBE_SETTINGS } from '../settings.js';
import { duration, expected, oneOf, type Reader } from '../values.js';
import { describePull, pullJson } from './feeds-pull.js';
import { PROTECTION_KINDS } from './protect.js';

interface Options {
  header?: string;
  acceptTerms?: boolean;
  private?: boolean;
}

interface AddOptions extends Options {
  type?: ThreatType;
  interval: number;
  recentOnly?: boolean;
  restricted?: boolean;
  protects?: keyof typeof PROTECTION_KINDS;
}

interface EnableOptions extends Options {
  pull: boolean;
  catalogueMirror?: string;
  feedTimeout: number;
}

const interval: Reader<number> = (text) =>
  duration(text) >= SECOND ? duration(text) : expected('a duration of a second or more');

export function subscribeCommands(feeds: Command): void {
  const shared = (name: string): Command =>
    addSettings(feeds.command(name), SUBSCRIBE_SETTINGS).option(
      '--accept-terms',
      'for a feed that may not be republished',
    );
  addSettings(shared('enable'), [...CATALOGUE_SETTINGS, ...PULL_SETTINGS])
    .description('turn on a feed of the catalogue, or all the recommended ones, and pull it')
    .argument('<name>', 'a name from "feeds catalogue", or "recommended"')
    .option('--no-pull', 'leave the first pull to the server')
    .action(enable);
  shared('add')
    .description('subscribe to a list at any address, in any format that import reads')
    .argument('<name>')
    .argument('<url>')
    .option('--type <type>', `for entries that state none: ${THREAT_TYPES.join(', ')}`, oneOf(THREAT_TYPES))
    .addOption(new Option('--interval <duration>', 'how often to pull it').argParser(interval).default(HOUR, '1h'))
    .option('--recent-only', 'it shows only new entries, so what leaves it ages and is not removed')
    .option('--restricted', 'it may not be republished, so the service must stay private')
    .option(
      '--protects <kind>',
      'it lists innocent sites, platforms or addresses, for the guard',
      oneOf(Object.keys(PROTECTION_KINDS)),
    )
    .action(add);
}

/** Checked here and not by Commander, which would repeat the secret in its message. */
function headerOf({ header }: Options): string | null {
  if (header === undefined) return null;
  if (/^[\w-]+: ?[!-~][ -~]*$/.test(header)) return header;
  throw new Failure('The header is not valid; write it as "Name: value", in ASCII and on one line.');
}

async function requireTerms({ name, restricted, entry }: Subscription, { acceptTerms }: Options): Promise<void> {
  if (!restricted) return;
  console.error(`The terms of ${name}: ${entry?.terms ?? "its publisher's own, which forbid republishing"}`);
  if (acceptTerms || (canAsk() && (await confirm('Do you accept them?')))) return;
  throw new Failure(`The terms of ${name} were not accepted; it needs --accept-terms, and private mode (--private).`);
}

async function add(name: string, address: string, options: AddOptions, command: Command): Promise<void> {
  const own = ownFeed(name, address);
  const subscription: Subscription = {
    ...own,
    type: options.type ?? null,
    interval: options.interval,
    header: headerOf(options),
    protects: options.protects ? PROTECTION_KINDS[options.protects] : null,
    recentOnly: options.recentOnly ? 1 : 0,
    restricted: Boolean(options.restricted) || own.restricted,
  };
  await requireTerms(subscription, options);
  await withChange(
    command,
    (ledger) => subscribe(ledger, [subscription], options),
    () => name,
  );
  print(command, { name }, [
    `Added ${name}. The server pulls it from now on; "reefbell feeds pull ${name}" does so at once.`,
  ]);
}

async function enable(name: string, options: EnableOptions, command: Command): Promise<void> {
  if (options.header && !catalogueFeed(name)) throw new Failure('A header belongs to one feed; name that feed.');
  const chosen = chooseFromCatalogue(name).map((entry) => ({
    ...subscriptionTo(entry, options.catalogueMirror),
    header: headerOf(options),
  }));
  for (const subscription of chosen) await requireTerms(subscription, options);

  const { pullFeeds } = await import('../../feeds/pull.js');
  const pulls: Pulled[] = [];
  await withChange(
    command,
    async (ledger) => {
      await subscribe(ledger, chosen, { ...options, delay: options.pull ? MINUTE : 0 });
      if (!options.pull) return;
      await withProgress((progress) => {
        const onProgress = (): void => progress('Pulling feeds', pulls.length, chosen.length);
        onProgress();
        return pullFeeds(ledger, chosen, { timeout: options.feedTimeout, onProgress }, (pulled) => pulls.push(pulled));
      });
    },
    () => name,
  );

  const failed = pulls.filter((pulled) => 'error' in pulled);
  const good = pulls.filter((pulled) => 'entries' in pulled);
  const feeds = [...good.map((pulled) => ({ name: pulled.name, ...pullJson(pulled) })), ...failed];
  print(command, { enabled: chosen.map((feed) => feed.name), pulls: feeds }, [
    `Enabled ${chosen.length > 1 ? plural(chosen.length, 'feed') : name}.`,
    ...good.map((pulled) => `  ${describePull(pulled.name, pulled)}`),
  ]);
  for (const { name: feed, error } of failed) console.error(printable(`The feed ${feed} was not updated. ${error}`));
  if (failed.length > 0)
    throw new Failure(
      `${plural(failed.length, 'pull')} failed; the feeds stay enabled, and the server will try again.`,
    );
}
