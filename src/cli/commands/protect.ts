import { type Command, Option } from 'commander';
import { Failure } from '../../core/failure.js';
import type { Protection } from '../../core/guard.js';
import { excerpt, plural } from '../../core/text.js';
import { readProtection } from '../../formats/protection.js';
import { protect } from '../../ingest/protect.js';
import { sweepGuard } from '../../ingest/sweep.js';
import { protectionLists, rulesOfList } from '../../store/guard-rules.js';
import { withChange, withLedger } from '../context.js';
import { nameList, print, table } from '../output.js';
import { oneOf } from '../values.js';
import { nameOfFile, withFile } from '../with-file.js';

export const PROTECTION_KINDS = {
  sites: 'site',
  platforms: 'platform',
  addresses: 'address',
} as const satisfies Record<string, Protection>;

interface Options {
  as?: keyof typeof PROTECTION_KINDS;
  list?: boolean;
  remove?: boolean;
}

export function protectCommand(program: Command): void {
  program
    .command('protect')
    .description('teach the guard more innocent names or shared addresses, and take them off the list')
    .argument('[file]', 'a MISP warning list, or any list that import reads')
    .option(
      '--as <kind>',
      'sites (held with all their hosts), platforms (tenants are judged alone) or addresses',
      oneOf(Object.keys(PROTECTION_KINDS)),
    )
    .addOption(new Option('--list', 'show the protection lists').conflicts(['as', 'remove']))
    .addOption(new Option('--remove', 'forget the protection list of that name').conflicts('as'))
    .action(run);
}

async function run(path: string | undefined, options: Options, command: Command): Promise<void> {
  if (options.list) {
    const lists = await withLedger(command, ({ store }) => protectionLists(store));
    const rows = lists.map(({ list, kind, entries }) => [list, kind, entries]);
    return print(command, lists, table(['list', 'kind', 'entries'], rows, 'Only the built-in lists protect names.'));
  }
  if (path === undefined) throw new Failure('No file was given; name one, or show the protection lists with --list.');
  const list = nameOfFile(path);
  if (options.remove) return remove(list, command);

  const { rules, skipped } = await withFile(path, 'protect with', (file) =>
    readProtection(file, list, options.as && PROTECTION_KINDS[options.as]),
  );
  const { retracted, listed } = await withChange(
    command,
    async (ledger) => {
      await protect(ledger, list, rules, 'add');
      return sweepGuard(ledger);
    },
    () => list,
  );
  const counts = Object.entries(PROTECTION_KINDS).map(([kinds, kind]) => ({
    kinds,
    kind,
    count: rules.filter((rule) => rule.kind === kind).length,
  }));
  const what = counts.filter(({ count }) => count > 0).map(({ kinds, kind, count }) => plural(count, kind, kinds));
  print(
    command,
    { list, ...Object.fromEntries(counts.map(({ kinds, count }) => [kinds, count])), skipped, retracted, listed },
    [
      `Protected ${what.join(' and ')} from ${list}${skipped > 0 ? `, and skipped ${plural(skipped, 'entry', 'entries')}` : ''}.`,
      ...nameList('Retracted', retracted),
      ...nameList('Listed', listed),
    ],
  );
}

async function remove(list: string, command: Command): Promise<void> {
  const { retracted, listed } = await withChange(
    command,
    async (ledger) => {
      if ((await rulesOfList(ledger.store, list)).length === 0) {
        throw new Failure(`There is no protection list "${excerpt(list)}"; "reefbell protect --list" shows them.`);
      }
      await protect(ledger, list, [], 'replace');
      return sweepGuard(ledger);
    },
    () => list,
  );
  print(command, { list, retracted, listed }, [
    `Forgot ${list}.`,
    ...nameList('Listed', listed),
    ...nameList('Retracted', retracted),
  ]);
}
