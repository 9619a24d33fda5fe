import type { Command } from 'commander';
import { plural } from '../../core/text.js';
import { THREAT_TYPES, type ThreatType } from '../../core/threat.js';
import { readList } from '../../formats/read.js';
import { FORMAT_NAMES } from '../../formats/registry.js';
import { importList } from '../../ingest/import.js';
import { summaryRecord } from '../../ingest/summary.js';
import { withChange, withLedger } from '../context.js';
import { print } from '../output.js';
import { withProgress } from '../progress.js';
import { summaryLines } from '../summary.js';
import { label, oneOf } from '../values.js';
import { nameOfFile, withFile } from '../with-file.js';

interface Options {
  type?: ThreatType;
  source?: string;
  format?: string;
  dryRun?: boolean;
}

export function importCommand(program: Command): void {
  program
    .command('import')
    .description('add the threats in a file; importing again adds and renews, and never removes')
    .argument('<file>', 'a list in any known format, or - for standard input')
    .option('--type <type>', `for entries that state none: ${THREAT_TYPES.join(', ')}`, oneOf(THREAT_TYPES))
    .option('--source <name>', "the name to keep the evidence under (default: the file's name)", label)
    .option('--format <name>', `found by content unless given: ${FORMAT_NAMES}`)
    .option('--dry-run', 'say what would happen, and change nothing')
    .action(run);
}

async function run(
  path: string,
  { type, source = nameOfFile(path), format, dryRun }: Options,
  command: Command,
): Promise<void> {
  const summary = await (dryRun ? withLedger : withChange)(
    command,
    (ledger) =>
      withFile(path, 'import', async (file) => {
        const reading = await readList(file, format);
        return withProgress((onProgress) => importList(ledger, reading, { source, type, dryRun, onProgress }));
      }),
    ({ outcomes }) => `${source}: ${plural(outcomes.published, 'name')} published`,
  );
  const heading = `${dryRun ? 'Dry run, nothing changed: read' : 'Imported'} ${source} as ${summary.reading.format}.`;
  print(command, { source, dry_run: Boolean(dryRun), ...summaryRecord(summary) }, [heading, ...summaryLines(summary)]);
}
