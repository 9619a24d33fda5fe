import { existsSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import type { Command } from 'commander';
import { terminalOf } from './terminal.js';

/** The shell suspends a background job that reads from the terminal, which would stop the whole server. */
function isForeground(): boolean {
  if (!existsSync('/proc/self/stat')) return true;
  const [, , group, , , foreground] = readFileSync('/proc/self/stat', 'utf8')
    .replace(/^.*\) /s, '')
    .split(' ');
  return group === foreground || foreground === '-1';
}

export function canAsk(command: Command): boolean {
  return Boolean(terminalOf(command).stderr.isTTY && process.stdin.isTTY) && isForeground();
}

/** Asks a question whose answer is no unless the user says yes. */
export function confirm(question: string, signal?: AbortSignal): Promise<boolean> {
  process.stderr.write(`${question} [y/N] `);
  const lines = createInterface({ input: process.stdin, terminal: false, signal });
  return new Promise((resolve) => {
    lines.once('close', () => resolve(false));
    lines.once('line', (answer) => {
      resolve(/^y(?:es)?$/i.test(answer.trim()));
      lines.close();
    });
  });
}
