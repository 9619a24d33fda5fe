import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { programPath } from '../harness/programs.js';

export const run = promisify(execFile);
export const scratch: string = mkdtempSync(join(tmpdir(), 'reefbell-bench-'));
// nginx's worker reads its files as another user.
chmodSync(scratch, 0o711);

const children = new Set<ChildProcess>();
process.on('exit', () => {
  for (const child of children) child.kill('SIGTERM');
  rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
});

/** Says how to get a program that is missing. */
export function has(name: string, remedy: string): boolean {
  if (!programPath(name)) console.log(`  Skipping what needs ${name}: ${remedy}`);
  return programPath(name) !== undefined;
}

export function start(program: string, args: string[], errors: 'inherit' | 'ignore' = 'inherit'): ChildProcess {
  const child = spawn(program, args, { stdio: ['ignore', 'pipe', errors] });
  children.add(child);
  return child.once('exit', () => children.delete(child));
}

export async function stop(child: ChildProcess): Promise<void> {
  if (child.kill('SIGTERM')) await once(child, 'exit');
}

export async function firstOutput(child: ChildProcess): Promise<string> {
  if (!child.stdout) throw new Error('the program has no output');
  return String((await once(child.stdout, 'data'))[0]);
}

export async function until(condition: () => Promise<unknown>, interval: number = 10): Promise<void> {
  const deadline = performance.now() + 120_000;
  while (!(await condition().catch(() => false))) {
    if (performance.now() > deadline) throw new Error(`this never came true: ${condition}`);
    await sleep(interval);
  }
}

let directories = 0;
export function newDirectory(): string {
  const path = join(scratch, `data-${++directories}`);
  mkdirSync(path);
  return path;
}

export async function seconds(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return (performance.now() - began) / 1000;
}

/** The most memory that a running process has held, in MB. Linux only. */
export function peakMemory(child: ChildProcess): number {
  return Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))?.[1]) / 1024;
}
