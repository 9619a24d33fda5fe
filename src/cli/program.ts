import { inspect } from 'node:util';
import { Command, CommanderError } from 'commander';
import { Failure } from '../core/failure.js';
import { printable } from '../core/text.js';
import { VERSION } from '../serve/version.js';
import { addSettings, POLICY_SETTINGS, STORE_SETTINGS } from './settings.js';
import type { Terminal } from './terminal.js';
import { attachTerminal } from './terminal.js';

/**
 * Only the command that is run is loaded, so a sensor doesn't load the store, and an import doesn't load the web
 * server.
 */
const COMMANDS: Record<string, () => Promise<(program: Command) => void>> = {
  serve: async () => (await import('./commands/serve.js')).serveCommand,
  import: async () => (await import('./commands/import.js')).importCommand,
  export: async () => (await import('./commands/export.js')).exportCommand,
  overview: async () => (await import('./commands/views.js')).overviewCommand,
  checklist: async () => (await import('./commands/views.js')).checklistCommand,
  threats: async () => (await import('./commands/views.js')).threatsCommand,
  explain: async () => (await import('./commands/explain.js')).explainCommand,
  effects: async () => (await import('./commands/effects.js')).effectsCommand,
  allow: async () => (await import('./commands/allow.js')).allowCommand,
  protect: async () => (await import('./commands/protect.js')).protectCommand,
  held: async () => (await import('./commands/review.js')).heldCommand,
  review: async () => (await import('./commands/review.js')).reviewCommand,
  appeals: async () => (await import('./commands/review.js')).appealsCommand,
  sources: async () => (await import('./commands/sources.js')).sourcesCommand,
  context: async () => (await import('./commands/review.js')).contextCommand,
  policy: async () => (await import('./commands/policy.js')).policyCommand,
  feeds: async () => (await import('./commands/feeds.js')).feedsCommand,
  sensors: async () => (await import('./commands/sensors.js')).sensorsCommand,
  sensor: async () => (await import('./commands/sensor.js')).sensorCommand,
  hits: async () => (await import('./commands/hits.js')).hitsCommand,
  alerts: async () => (await import('./commands/alerts.js')).alertsCommand,
  webhooks: async () => (await import('./commands/webhooks.js')).webhooksCommand,
  sync: async () => (await import('./commands/sync.js')).syncCommand,
  watch: async () => (await import('./commands/watch.js')).watchCommand,
  campaigns: async () => (await import('./commands/campaigns.js')).campaignsCommand,
  profiles: async () => (await import('./commands/profiles.js')).profilesCommand,
  keys: async () => (await import('./commands/keys.js')).keysCommand,
  accounts: async () => (await import('./commands/accounts.js')).accountsCommand,
  members: async () => (await import('./commands/members.js')).membersCommand,
  customers: async () => (await import('./commands/customers.js')).customersCommand,
  invitations: async () => (await import('./commands/accounts.js')).invitationsCommand,
  log: async () => (await import('./commands/views.js')).logCommand,
  backup: async () => (await import('./commands/backup.js')).backupCommand,
  restore: async () => (await import('./commands/restore.js')).restoreCommand,
  migrate: async () => (await import('./commands/migrate.js')).migrateCommand,
};

/** Runs one command line, and gives its exit code. */
export async function runProgram(args: readonly string[], terminal: Terminal): Promise<number> {
  const program = new Command('reefbell')
    .description('A threat-intelligence service that anyone can host.')
    .version(VERSION)
    .option('--json', 'print one JSON value')
    .exitOverride()
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({
      writeOut: (text) => terminal.stdout.write(text),
      writeErr: (text) => terminal.stderr.write(text),
      outputError: (text, write) => write(text.split('\n').map(printable).join('\n')),
    })
    .addHelpText('after', '\nScoring and ageing have settings too: see "reefbell policy --help".');
  attachTerminal(program, terminal);
  addSettings(program, STORE_SETTINGS);
  addSettings(program, POLICY_SETTINGS, { hidden: true });
  const named = Object.entries(COMMANDS).filter(([name]) => name === args[0]);
  for (const [, load] of named.length > 0 ? named : Object.entries(COMMANDS)) (await load())(program);

  try {
    await program.parseAsync(args, { from: 'user' });
    return 0;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode;
    terminal.stderr.write(`${error instanceof Failure ? `error: ${printable(error.message)}` : inspect(error)}\n`);
    return 1;
  }
}
