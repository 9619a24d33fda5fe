import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { start, until } from '../harness.js';
import { REEFBELL } from '../reefbell.js';

const MEGABYTE: number = 2 ** 20;
/** The clock ticks in which Linux counts processor time, in a second. */
const TICKS = 100;

export interface Sample {
  /** Resident memory, in MB. */
  memory: number;
  /** Files and sockets. */
  openFiles: number;
  threads: number;
  /** The databases, in MB. */
  databases: number;
  /** Write-ahead logs, spools, saved lists, temporary files and open files that have no name, in MB. */
  otherFiles: number;
  /** Seconds of processor time since the process started. */
  processor: number;
}

/** A file may vanish between being listed and being looked at. */
function unlessGone<Value>(read: () => Value[]): Value[] {
  try {
    return read();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return [];
    throw error;
  }
}

function filesUnder(directory: string): [path: string, bytes: number][] {
  return unlessGone(() => readdirSync(directory)).flatMap((name) =>
    unlessGone<[string, number]>(() => {
      const [path, status] = [join(directory, name), statSync(join(directory, name))];
      return status.isDirectory() ? filesUnder(path) : [[path, status.blocks * 512]];
    }),
  );
}

/** One Reefbell process of the soak, which can be restarted and measured. Linux only. */
export class Member {
  readonly samples: Sample[] = [];
  /** How it ended, each time that it did so unasked or failed to stop cleanly. */
  readonly badExits: string[] = [];
  private child: ChildProcess | undefined;

  /** Everything that the process writes, its temporary files included, must be under `directory`. */
  constructor(
    readonly name: string,
    private readonly directory: string,
    private readonly args: readonly string[],
    private readonly isReady: () => Promise<unknown> = async () => true,
  ) {}

  async start(): Promise<void> {
    const child = start('env', [`TMPDIR=${this.directory}`, process.execPath, REEFBELL, ...this.args]);
    child.stdout?.resume();
    child.once('exit', (code, signal) => {
      if (this.child === child) this.badExits.push(`by itself, with ${signal ?? code}`);
    });
    this.child = child;
    await until(this.isReady, 200);
  }

  async stop(signal: 'SIGTERM' | 'SIGKILL'): Promise<void> {
    const { child } = this;
    this.child = undefined;
    if (!child?.kill(signal)) return;
    const [code] = await once(child, 'exit');
    if (signal === 'SIGTERM' && code !== 0) this.badExits.push(`with ${code} after SIGTERM`);
  }

  sample(): Sample {
    if (!this.child || this.child.exitCode !== null || this.child.signalCode !== null)
      throw new Error(`${this.name} is not running: it ended ${this.badExits.at(-1)}`);
    const proc = `/proc/${this.child.pid}`;
    const status = readFileSync(`${proc}/status`, 'utf8');
    const field = (name: string): number => Number(new RegExp(`${name}:\\s+(\\d+)`).exec(status)?.[1]);
    const [user, system] = readFileSync(`${proc}/stat`, 'utf8').split(') ')[1]?.split(' ').slice(11, 13) ?? [];
    const open = readdirSync(`${proc}/fd`).map((descriptor) => `${proc}/fd/${descriptor}`);
    const nameless = open.flatMap((path) =>
      unlessGone(() => (readlinkSync(path).endsWith('(deleted)') ? [statSync(path).blocks * 512] : [])),
    );
    const files = filesUnder(this.directory);
    const sizes = (isDatabase: boolean): number[] =>
      files.filter(([path]) => path.endsWith('.db') === isDatabase).map(([, bytes]) => bytes);
    const megabytes = (list: number[]): number => list.reduce((sum, bytes) => sum + bytes, 0) / MEGABYTE;
    const sample = {
      memory: field('VmRSS') / 1024,
      openFiles: open.length,
      threads: field('Threads'),
      databases: megabytes(sizes(true)),
      otherFiles: megabytes([...sizes(false), ...nameless]),
      processor: (Number(user) + Number(system)) / TICKS,
    };
    this.samples.push(sample);
    return sample;
  }

  /** Each file with its size, so that one that a kill left behind can be seen. */
  files(): string[] {
    return filesUnder(this.directory).map(
      ([path, bytes]) => `${relative(this.directory, path)} ${(bytes / MEGABYTE).toFixed(1)}`,
    );
  }
}
