import type { Writable } from 'node:stream';
import type { Command } from 'commander';

/**
 * A command's environment variables and output streams. They are normally the process's own, but a program that runs a
 * command in its own process can supply others.
 */
export interface Terminal {
  env: NodeJS.ProcessEnv;
  stdout: Writable;
  stderr: Writable & { isTTY?: boolean };
}

const terminals = new WeakMap<Command, Terminal>();

export function attachTerminal(program: Command, terminal: Terminal): void {
  terminals.set(program, terminal);
}

export function terminalOf(command: Command): Terminal {
  return command.parent ? terminalOf(command.parent) : (terminals.get(command) ?? process);
}
