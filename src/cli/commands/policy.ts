import type { Command } from 'commander';
import type { OperationOutput } from '../../contract/admin/index.js';
import { SECOND } from '../../core/time.js';
import { declare, operationCommand, run } from '../operation.js';
import { print, tableOf } from '../output.js';
import { givenPolicy, POLICY_SETTINGS } from '../settings.js';

function lines(values: OperationOutput<'policy show'>): string[] {
  return [
    ...tableOf(values, { name: 'name', value: ({ value }) => `${value}`, from: 'from' }, ''),
    ...values
      .filter(({ overruled }) => overruled)
      .map(({ name }) => `Your ${name} applies once "reefbell serve" starts without --${name}.`),
  ];
}

export function policyCommand(program: Command): void {
  const help = POLICY_SETTINGS.map(({ flags, meaning }) => `  ${flags.padEnd(34)} ${meaning}`);
  const policy = program
    .command('policy')
    .description('see or change how evidence is scored and how long it lasts')
    .addHelpText('afterAll', `\nValues:\n${help.join('\n')}`);
  operationCommand(policy, 'policy show', {}, lines);
  const { command } = declare(policy, 'policy set', { without: ['values'] });
  command.action(async () => {
    const given = Object.entries(givenPolicy(command, 'flags'));
    const values = Object.fromEntries(
      given.map(([name, value]) => [name, name.startsWith('lifetime-') ? `${value / SECOND}s` : value]),
    );
    const stored = await run(command, 'policy set', { values });
    print(command, stored, lines(stored));
  });
  operationCommand(policy, 'policy reset', { args: ['names'] }, lines);
}
