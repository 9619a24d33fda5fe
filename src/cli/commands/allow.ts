import { type Command, Option } from 'commander';
import { Failure } from '../../core/failure.js';
import { usableDomain } from '../../core/normalise.js';
import { isoTime } from '../../core/time.js';
import { allow, allowRecords, removeAllow } from '../../ingest/allow.js';
import { withChange, withLedger } from '../context.js';
import { nameList, print, table } from '../output.js';
import { positiveDuration } from '../values.js';

interface Options {
  for?: number;
  list?: boolean;
  remove?: boolean;
}

export function allowCommand(program: Command): void {
  program
    .command('allow')
    .description('take a name, its subdomains and its parents off the list, and keep them off')
    .argument('[domain]')
    .option('--for <duration>', 'for this long only, such as 12h or 7d', positiveDuration)
    .addOption(new Option('--list', 'show the allowlist').conflicts(['for', 'remove']))
    .addOption(new Option('--remove', 'end the entry, so that live evidence lists the name again').conflicts('for'))
    .action(run);
}

async function run(name: string | undefined, options: Options, command: Command): Promise<void> {
  if (options.list) return list(command);
  if (name === undefined) throw new Failure('No domain was given; name one, or show the allowlist with --list.');
  const domain = usableDomain(name);

  if (options.remove) {
    const listed = await withChange(
      command,
      (ledger) => removeAllow(ledger, domain),
      () => domain,
    );
    return print(command, { domain, listed }, [`${domain} is no longer allowed.`, ...nameList('Listed', listed)]);
  }
  const retracted = await withChange(
    command,
    (ledger) => allow(ledger, domain, options.for),
    () => domain,
  );
  const until = options.for === undefined ? null : isoTime(Date.now() + options.for);
  const heading = `${domain} is allowed${until ? ` until ${until}` : ''}.${retracted.length === 0 ? ' Nothing of it was listed.' : ''}`;
  print(command, { domain, expires_at: until, retracted }, [heading, ...nameList('Retracted', retracted)]);
}

async function list(command: Command): Promise<void> {
  const rules = await withLedger(command, allowRecords);
  const rows = rules.map((rule) => [rule.domain, rule.created_at, rule.expires_at]);
  print(command, rules, table(['domain', 'since', 'until'], rows, 'The allowlist is empty.'));
}
