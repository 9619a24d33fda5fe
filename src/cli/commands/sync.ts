import type { Command } from 'commander';
import { Client, type ThreatType } from '../../client/index.js';
import { systemMonotonic } from '../../client/monotonic.js';
import { Failure } from '../../core/failure.js';
import { LIST_FORMATS, type ListFormat } from '../../core/list-formats.js';
import { printable } from '../../core/text.js';
import { THREAT_TYPES } from '../../core/threat.js';
import { failureOf, Sync } from '../../sync/sync.js';
import { print } from '../output.js';
import { addSettings, SYNC_SETTINGS } from '../settings.js';
import { stopSignal } from '../stopping.js';
import { commaList, fraction, oneOf, someText, wholeNumber } from '../values.js';

interface Options {
  server?: string;
  key?: string;
  format: ListFormat;
  output: string;
  reload?: string;
  reloadInterval: number;
  pollInterval: number;
  checkInterval: number;
  type?: ThreatType[];
  minConfidence?: number;
  limit?: number;
  once?: boolean;
}

export function syncCommand(program: Command): void {
  addSettings(program.command('sync'), SYNC_SETTINGS)
    .description("keep a resolver's copy of the list current, on the resolver's machine")
    .requiredOption('--format <name>', LIST_FORMATS.join(', '), oneOf(LIST_FORMATS))
    .requiredOption('--output <file>', 'the file to keep; it is replaced whole', someText)
    .option('--reload <command>', 'a shell command to run after each change', someText)
    .option('--type <types>', 'only these types, separated by commas', (text) =>
      commaList(text).map(oneOf(THREAT_TYPES)),
    )
    .option('--min-confidence <0-1>', 'only threats with this confidence or more', fraction)
    .option('--limit <n>', 'only the best N', wholeNumber(1, 1_000_000_000))
    .option('--once', 'fetch it once and exit, as from cron')
    .action(run);
}

async function run(
  { server, key, type, minConfidence, limit, once, ...options }: Options,
  command: Command,
): Promise<void> {
  if (!server) throw new Failure('No service was given; give its address with --server.');
  if (key && !/^(?:sk|lt)_\w+$/.test(key))
    throw new Failure('That is not an API key (sk_...) or list token (lt_...); check --key.');
  const stopping = new AbortController();
  stopSignal().addEventListener('abort', () => stopping.abort());
  const sync = new Sync({
    ...options,
    client: new Client({ server, key }),
    filter: { type, min_confidence: minConfidence, limit },
    mayFollow: !once && Boolean(key?.startsWith('sk_')),
    say: (message) => console.error(printable(message)),
    monotonic: systemMonotonic,
    signal: stopping.signal,
  });
  try {
    await (once ? sync.once() : sync.run());
  } catch (error) {
    if (!stopping.signal.aborted) throw failureOf(error);
  } finally {
    stopping.abort();
  }
  print(command, { output: options.output, updates: sync.updates }, [
    once ? `${options.output} is current.` : 'Stopped.',
  ]);
}
