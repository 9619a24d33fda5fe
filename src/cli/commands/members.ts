import type { Command } from 'commander';
import type { OperationOutput } from '../../contract/admin/index.js';
import { madeLines } from '../made-lines.js';
import { operationCommand } from '../operation.js';
import { tableOf } from '../output.js';
import { addSettings, LINK_SETTINGS } from '../settings.js';

function lines(members: OperationOutput<'members list'>): string[] {
  return tableOf(
    members,
    {
      account: 'email',
      person: 'person',
      role: 'role',
      'only for': ({ only }) => only && (only.join(', ') || 'no account'),
      'second factor': ({ has_second_factor }) => (has_second_factor ? 'yes' : 'no'),
    },
    'Nobody belongs to that account.',
  );
}

export function membersCommand(program: Command): void {
  const members = program.command('members').description("manage an account's people and their roles");
  const shape: { args: ['email', 'person'] } = { args: ['email', 'person'] };
  operationCommand(members, 'members list', { args: ['email'] }, lines);
  operationCommand(members, 'members add', shape, (added) => [
    ...lines([added]),
    ...(added.has_password
      ? []
      : [
          '',
          `This person has no password yet; "reefbell accounts invite ${added.person}" makes a link that sets one.`,
        ]),
  ]);
  addSettings(
    operationCommand(members, 'members invite', shape, ({ person, link }) => [
      `Give this link to ${person}. It works once, within 7 days:`,
      '',
      `  ${link}`,
    ]),
    LINK_SETTINGS,
  );
  operationCommand(members, 'members set', shape, (member) => [...lines([member]), ...madeLines(member.made)]);
  operationCommand(members, 'members remove', shape, ({ email, person, made }) => [
    `Removed ${person} from ${email}.`,
    ...madeLines(made),
  ]);
}
