import type { Command } from 'commander';
import { usableDomain } from '../../core/normalise.js';
import { unwatch, watch, watchedDomains } from '../../operations/watch.js';
import { withChange, withLedger } from '../context.js';
import { nameList, print } from '../output.js';

export function watchCommand(program: Command): void {
  const watching = program.command('watch').description('have sensors look for imitations of your domains');
  watching
    .command('add')
    .description('watch a domain, and protect it from being listed')
    .argument('<domain>')
    .action(add);
  watching.command('list').description('show the watched domains').action(list);
  watching.command('remove').description('stop watching one').argument('<domain>').action(remove);
}

async function add(name: string, _options: unknown, command: Command): Promise<void> {
  const domain = usableDomain(name);
  const retracted = await withChange(
    command,
    (ledger) => watch(ledger, domain),
    () => domain,
  );
  const advice = "Watch its owner's other domains too, so that none is taken for an imitation.";
  print(command, { domain, retracted }, [
    `Sensors will watch ${domain} within a minute. ${advice}`,
    ...nameList('Retracted', retracted),
  ]);
}

async function list(_options: unknown, command: Command): Promise<void> {
  const domains = await withLedger(command, ({ store }) => watchedDomains(store));
  print(
    command,
    domains.map((domain) => ({ domain })),
    domains.length > 0 ? domains : ['Only the built-in brands are watched.'],
  );
}

async function remove(name: string, _options: unknown, command: Command): Promise<void> {
  const domain = usableDomain(name);
  await withChange(
    command,
    (ledger) => unwatch(ledger, domain),
    () => domain,
  );
  print(command, { domain }, [`${domain} is no longer watched.`]);
}
