import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';

/**
 * Saves the first start's welcome message, which has keys and a sign-in link, in a file that only the service's user
 * can read. Output that isn't a terminal is usually a log, which other people read and which is kept for a long time.
 * Returns the lines to print in place of the message.
 */
export function savedWelcome(data: string, lines: readonly string[]): string[] {
  const path = resolve(data, 'first-start.txt');
  mkdirSync(data, { recursive: true, mode: 0o700 });
  rmSync(path, { force: true });
  writeFileSync(path, `${lines.join('\n')}\n`, { mode: 0o600, flag: 'wx' });
  return [
    ...lines.slice(0, lines.indexOf('')),
    `Your first keys and the link to the console are in ${path}`,
    'They are not printed, because this output may be a log. Delete the file once you have copied them.',
  ];
}
