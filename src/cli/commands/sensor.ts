import { setFlagsFromString } from 'node:v8';
import type { Command } from 'commander';
import { systemMonotonic } from '../../client/monotonic.js';
import type { Batch } from '../../contract/reports.js';
import { Failure } from '../../core/failure.js';
import { plural, printable } from '../../core/text.js';
import { formatDuration } from '../../core/time.js';
import type { FilterFlags } from '../../dns/resolver/filter-settings.js';
import { describeResolver, resolverSettingsFrom } from '../../dns/resolver/filter-settings.js';
import type { DetectorName } from '../../sensor/detectors/detector.js';
import type { SensorOptions } from '../../sensor/run.js';
import { print } from '../output.js';
import { addSettings, SENSOR_SETTINGS } from '../settings.js';
import { stopSignal } from '../stopping.js';

interface Options extends FilterFlags {
  server?: string;
  token?: string;
  state?: string;
  once?: boolean;
  dryRun?: boolean;
  json?: boolean;

  spoolLimit: number;
  history: number;
  historyLimit: number;
  shareClients?: boolean;
  shareHistory?: boolean;
  dnstap?: string;
  detectors: DetectorName[];
}

export function sensorCommand(program: Command): void {
  addSettings(program.command('sensor'), SENSOR_SETTINGS)
    .description("be a site's filtering resolver or follow its logs, and report to a Reefbell service")
    .argument('[file...]', 'logs or quoted globs; none, or -, for standard input')
    .option('--once', 'read to the end, deliver and exit')
    .option('--dry-run', 'print each batch that would be sent; send and save nothing')
    .action(run);
}

function say(message: string): void {
  console.error(printable(message));
}

async function run(files: string[], _options: unknown, command: Command): Promise<void> {
  const options = command.optsWithGlobals<Options>();
  const resolver = resolverSettingsFrom(options, 'sensor');
  const fromStdin = (files.length === 0 && !options.dnstap && !resolver) || files.includes('-');
  check(options, files);
  // The opening message is held back until the sensor has started, so that a wrong setting prints only its error.
  let opening = options.dryRun ? undefined : whatIsKept(options);
  const open = (): void => {
    if (opening) say(opening);
    opening = undefined;
  };

  // By default V8 lets the heap grow to several times the live data, which is too much for a small router.
  setFlagsFromString('--heap-growing-percent=20');
  // Keep V8's young generation small only when there is no history. The history's unsaved lookups would otherwise be
  // copied at each of the frequent garbage collections.
  if (options.history === 0) keepYoungSpaceSmall();
  // Node's HTTP client uses WebAssembly. Optimising that code takes 30 MB, which the allocator never gives back.
  setFlagsFromString('--liftoff-only');
  const batches: Batch[] = [];
  const show = (batch: Batch): unknown =>
    options.json ? batches.push(batch) : console.log(printable(JSON.stringify(batch)));
  const signal = stopSignal();
  const settings: SensorOptions = {
    ...options,
    input: fromStdin ? process.stdin : files,
    once: Boolean(options.once) && !fromStdin,
    homeNet: options.homeNet ?? [],
    spoolLimit: options.spoolLimit * 2 ** 20,
    history: { age: options.history, size: options.historyLimit * 2 ** 20 },
    onBatch: options.dryRun ? show : undefined,
    say(message: string): void {
      open();
      say(message);
    },
    onReading: open,
    clock: Date.now,
    monotonic: systemMonotonic,
    signal,
  };
  if (resolver) {
    const onListening = (): void => {
      // A sensor with a resolver holds the list twice, so it saves memory even if it keeps a history. The V8 flag is
      // set here because starting the resolver's thread resets the flag.
      keepYoungSpaceSmall();
      settings.say(describeResolver(resolver));
    };
    const { runFilteringSensor } = await import('../../sensor/filter/run-filter.js');
    return runFilteringSensor({ ...(settings as Required<SensorOptions>), resolver, onListening });
  }
  const summary = await (await import('../../sensor/run.js')).runSensor(settings);

  const lines = Object.entries(summary.lines).map(([format, count]) =>
    format === 'unknown' ? `${plural(count, 'line')} in no known format` : plural(count, `${format} line`),
  );
  const read = `Read ${lines.join(', ') || 'no new lines'}`;
  if (options.dryRun && !options.json) say(`${read}.`);
  else
    print(command, { ...summary, ...(options.dryRun && { batches }) }, [
      `${read}, and delivered ${plural(summary.delivered, 'item')}.`,
    ]);
}

function keepYoungSpaceSmall(): void {
  setFlagsFromString('--semi-space-growth-factor=1');
}

function whatIsKept({ history, historyLimit, state, shareClients }: Options): string {
  const kept =
    history > 0
      ? `Keeping a history of which client asked for which name in ${state}, for ${formatDuration(history)} and within ${historyLimit} MB; --history 0 turns that off.`
      : 'Keeping no history of lookups.';
  return `${kept} Only listed names and this sensor's own findings are sent, ${shareClients ? 'with' : 'never'} clients' addresses.`;
}

function check({ server, token, state, dryRun, dnstap, once, filter }: Options, files: string[]): void {
  if (filter && (once || dryRun || files.includes('-')))
    throw new Failure(
      "A resolver runs until it is stopped, so --filter can't be used with --once, --dry-run or standard input.",
    );
  if (files.includes('-') && files.length > 1)
    throw new Failure("Standard input and files can't be mixed; run a sensor for each.");
  if (files.length === 0 && !dnstap && !filter && process.stdin.isTTY)
    throw new Failure('No log was given; name some files, pipe one in, or add --filter.');
  if (dnstap && once) throw new Failure('A socket has no end to read to; leave out --once or --dnstap.');
  if (token && !/^sn_\w+$/.test(token))
    throw new Failure('That is not a sensor token (sn_...); "reefbell sensors add" on the server makes one.');
  if (!dryRun && !(server && token && state))
    throw new Failure('A sensor needs --server, --token and --state; or try it with --dry-run.');
  if (!(server && token)) say('With no --server and --token there is no list, so blocks and answers are not shown.');
}
