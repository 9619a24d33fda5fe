import type { Command } from 'commander';
import { Failure } from '../../core/failure.js';
import { trustIn } from '../../core/policy.js';
import { excerpt, plural } from '../../core/text.js';
import { isoTime } from '../../core/time.js';
import { type Withdrawn, withdrawSource } from '../../ingest/sources.js';
import { findSource, sourcesWithCounts } from '../../store/sources.js';
import { withChange, withLedger } from '../context.js';
import { print, table } from '../output.js';
import { withProgress } from '../progress.js';
import { policyOf } from '../settings.js';

export function sourcesCommand(program: Command): void {
  const sources = program.command('sources').description('see where the evidence comes from, or withdraw a source');
  sources.command('list').description('show every source').action(list);
  sources
    .command('remove')
    .description("withdraw all of a source's evidence and score again")
    .argument('<name>')
    .action(remove);
}

export function describeWithdrawal({ evidence, retracted }: Withdrawn): string {
  return `Withdrew its evidence on ${plural(evidence, 'subject')}, which retracted ${plural(retracted, 'threat')}.`;
}

async function list(_options: unknown, command: Command): Promise<void> {
  const sources = (await withLedger(command, ({ store }) => sourcesWithCounts(store))).map((source) => ({
    name: source.name,
    kind: source.kind,
    trust: trustIn(source.standing, policyOf(command)),
    entries: source.entries ?? 0,
    created_at: isoTime(source.createdAt),
  }));
  const rows = sources.map(({ name, kind, trust, entries, created_at }) => [name, kind, trust, entries, created_at]);
  print(
    command,
    sources,
    table(['name', 'kind', 'trust', 'entries', 'since'], rows, 'There are no sources yet; "reefbell import" adds one.'),
  );
}

async function remove(name: string, _options: unknown, command: Command): Promise<void> {
  const withdrawn = await withChange(
    command,
    async (ledger) => {
      const source = await findSource(ledger.store, name);
      if (!source) throw new Failure(`There is no source "${excerpt(name)}"; "reefbell sources list" shows them.`);
      return withProgress((onProgress) => withdrawSource(ledger, source, { onProgress }));
    },
    () => name,
  );
  print(command, { name, ...withdrawn }, [`Removed ${name}. ${describeWithdrawal(withdrawn)}`]);
}
