import type { Command } from 'commander';
import type { Progress } from '../core/progress.js';
import { terminalOf } from './terminal.js';

const CLEAR_LINE = '\r\u001b[K';
const REDRAW_INTERVAL = 100;
const LINE_INTERVAL = 1000;

/** Shows one updating line while long work runs, and only in a terminal. */
export async function withProgress<Result>(
  command: Command,
  work: (progress: Progress) => Promise<Result>,
): Promise<Result> {
  const { stderr } = terminalOf(command);
  if (!stderr.isTTY) return work(() => undefined);
  let drawnAt = 0;
  try {
    return await work((phase, done, total) => {
      if (performance.now() - drawnAt < REDRAW_INTERVAL) return;
      drawnAt = performance.now();
      stderr.write(CLEAR_LINE + describe(phase, done, total));
    });
  } finally {
    stderr.write(CLEAR_LINE);
  }
}

/**
 * Prints progress as whole lines, even when the output is not a terminal. An upgrade often runs under a service
 * manager, where silence looks like a hang.
 */
export function upgradeProgress(command: Command): Progress {
  const { stderr } = terminalOf(command);
  let writtenAt = performance.now();
  return (phase, done, total) => {
    if (performance.now() - writtenAt < LINE_INTERVAL) return;
    writtenAt = performance.now();
    stderr.write(`${describe(phase, done, total)}\n`);
  };
}

function describe(phase: string, done: number, total: number | undefined): string {
  const share = total ? ` of ${total.toLocaleString('en-US')} (${Math.floor((done * 100) / total)}%)` : '';
  return `${phase}: ${done.toLocaleString('en-US')}${share}`;
}
