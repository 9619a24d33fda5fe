import { createWriteStream } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import type { Command } from 'commander';
import { ApiError, Client, ConnectionError } from '../../client/index.js';
import { AUDIENCES, type Audience } from '../../core/audience.js';
import { distinct } from '../../core/collections.js';
import { causeOf, codeOf, Failure } from '../../core/failure.js';
import type { KindName } from '../../core/kinds/names.js';
import { KIND_NAMES, USUAL_KINDS } from '../../core/kinds/names.js';
import { EXPORT_FORMATS, type ExportFormat } from '../../core/sharing.js';
import { excerpt, plural } from '../../core/text.js';
import { draftOf } from '../../formats/writers/replace-file.js';
import { withExport } from '../../publish/sharing/export.js';
import { countActive, readState } from '../../store/state.js';
import { withIngest } from '../context.js';
import { print, remark } from '../output.js';
import { addSettings, EXPORT_SETTINGS } from '../settings.js';
import { terminalOf } from '../terminal.js';
import { commaList, oneOf, someText } from '../values.js';

interface Options {
  server?: string;
  key?: string;
  format: ExportFormat;
  kind?: KindName[];
  audience?: Audience;
  output?: string;
}

export function exportCommand(program: Command): void {
  addSettings(program.command('export'), EXPORT_SETTINGS)
    .description('write every active threat with its context, from this store or from --server')
    .option('--format <name>', EXPORT_FORMATS.join(', '), oneOf(EXPORT_FORMATS), 'jsonl')
    .option('--kind <kinds>', `any of ${KIND_NAMES.join(', ')}, separated by commas; domain by default`, (text) =>
      distinct(commaList(text).map(oneOf(KIND_NAMES))),
    )
    .option('--audience <name>', 'public (the default) or internal; with --server, the key decides', oneOf(AUDIENCES))
    .option('--output <file>', 'the file to write, in place of standard output; it is replaced whole', someText)
    .action(run);
}

async function run(options: Options, command: Command): Promise<void> {
  const { server, output } = options;
  const cursor = await (server ? fromServer(command, server, options) : fromStore(command, options));
  if (output) print(command, { output, cursor }, [`Wrote ${output}. To follow on from it, use the cursor ${cursor}.`]);
}

async function fromServer(
  command: Command,
  server: string,
  { key, format, kind, audience, output }: Options,
): Promise<string> {
  if (audience) throw new Failure("With --server the audience is the key's; leave out --audience.");
  try {
    const exported = await new Client({ server, key }).exportText(format, { kind });
    await write(command, exported, output);
    return exported.cursor;
  } catch (error) {
    if (!(error instanceof ApiError || error instanceof ConnectionError)) throw error;
    throw new Failure(`The export can't be fetched: ${excerpt(error.message, 300)}; check --server and --key.`);
  }
}

function fromStore(command: Command, { format, kind, audience, output }: Options): Promise<string> {
  return withIngest(command, async ({ store }) => {
    const state = await readState(store);
    const hidden =
      countActive(state, kind ?? USUAL_KINDS, 'internal') - countActive(state, kind ?? USUAL_KINDS, 'public');
    if (!audience && hidden > 0)
      remark(
        command,
        `Leaving out ${plural(hidden, kind ? 'internal threat' : 'internal name')}; --audience internal gives all.`,
      );
    return withExport(store, audience ?? 'public', { format, kinds: kind }, ({ cursor, pieces }) =>
      write(command, pieces, output).then(() => cursor),
    );
  });
}

async function write(command: Command, pieces: AsyncIterable<string>, output: string | undefined): Promise<void> {
  const draft = output && draftOf(output);
  try {
    await pipeline(pieces, draft ? createWriteStream(draft, { flush: true }) : terminalOf(command).stdout, {
      end: Boolean(draft),
    });
    if (draft) await rename(draft, output);
  } catch (error) {
    if (draft) await rm(draft, { force: true }).catch(() => undefined);
    if (codeOf(error) === 'EPIPE') return;
    throw error instanceof Error && 'syscall' in error
      ? new Failure(`${output ?? 'The export'} can't be written (${causeOf(error)}).`)
      : error;
  }
}
