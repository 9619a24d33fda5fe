import type { Command } from 'commander';
import { NothingUsable, summaryRecord } from '../../ingest/summary.js';
import { declare, run } from '../operation.js';
import { print } from '../output.js';
import { summaryLines } from '../summary.js';
import { nameOfFile, naming } from '../with-file.js';

export function importCommand(program: Command): void {
  const { command, input } = declare(program, 'import', { without: ['file_name'] });
  command
    .argument('<file>', 'a list or a document in any known format, or - for standard input')
    .action(async (path: string) => {
      const { source = nameOfFile(path), ...given } = input();
      const summary = await naming(path, 'import', () =>
        run(command, 'import', { ...given, source, file_name: path }, path).catch((error: unknown) => {
          const seen = error instanceof NothingUsable && summaryRecord(error.summary);
          if (seen) print(command, { source, ...seen }, summaryLines(seen, undefined));
          throw error;
        }),
      );
      const heading = `${summary.dry_run ? 'Dry run, nothing changed: read' : 'Imported'} ${source} as ${summary.format}.`;
      print(command, summary, [heading, ...summaryLines(summary, summary.dry_run ? undefined : summary.source)]);
    });
}
