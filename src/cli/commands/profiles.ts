import type { Command } from 'commander';
import type { OperationOutput } from '../../contract/admin/index.js';
import { declare, operationCommand, run } from '../operation.js';
import { print, tableOf } from '../output.js';

function detailLines(profile: OperationOutput<'profiles show'>): string[] {
  const { id, name, audience, token, zone, tsig, dns, entries, resolvers, old_secrets_until: oldUntil } = profile;
  return [
    `${name} (${id}), on the ${audience} list`,
    `  List token:  ${token}`,
    `  Zone:        ${zone}, ${dns ? `at ${dns}` : 'once "reefbell serve" has --dns'}`,
    `  TSIG key:    ${tsig.algorithm}:${tsig.name}:${tsig.secret}`,
    ...(oldUntil ? [`  The old token and key work until ${oldUntil}.`] : []),
    '',
    ...(entries.length > 0
      ? [...tableOf(entries, { domain: 'domain', entry: 'kind', until: 'expires_at' }, ''), '']
      : []),
    ...tableOf(
      resolvers,
      {
        resolver: 'address',
        by: 'by',
        'last fetched': 'fetched_at',
        state: ({ up_to_date }) => (up_to_date ? 'up to date' : 'behind'),
      },
      'No resolver has fetched it yet. Its page in the dashboard has lines to paste.',
    ),
    ...profile.refusals.map(
      ({ address, refused_at, why }) => `${address} was refused a transfer at ${refused_at}. ${why}`,
    ),
  ];
}

function entryCommand(profiles: Command, kind: 'allow' | 'block'): void {
  const { command, input } = declare(profiles, `profiles ${kind}`, { args: ['id', 'domain'] });
  command.option('--remove', 'end the entry').action(async (_id, _domain, { remove }: { remove?: boolean }) => {
    const changed = await run(command, remove ? `profiles ${kind} --remove` : `profiles ${kind}`, input());
    const until = changed.entry?.expires_at ? ` until ${changed.entry.expires_at}` : '';
    print(command, changed, [
      `${changed.id} ${remove ? 'no longer' : 'now'} ${kind}s ${changed.domain}${until}.`,
      ...(changed.warning ? [`Warning: ${changed.warning}`] : []),
    ]);
  });
}

export function profilesCommand(program: Command): void {
  const profiles = program.command('profiles').description('give a network a list and a zone of its own');
  operationCommand(profiles, 'profiles add', { args: ['name'] }, detailLines);
  operationCommand(profiles, 'profiles list', {}, (all) =>
    tableOf(
      all,
      { id: 'id', name: 'name', owner: ({ email }) => email ?? 'operator', audience: 'audience', zone: 'zone' },
      'There are no profiles yet; "reefbell profiles add NAME" makes one.',
    ),
  );
  for (const name of ['profiles show', 'profiles set', 'profiles rotate'] as const)
    operationCommand(profiles, name, { args: ['id'] }, detailLines);
  operationCommand(profiles, 'profiles remove', { args: ['id'] }, ({ id }) => [`Removed ${id}.`]);
  entryCommand(profiles, 'allow');
  entryCommand(profiles, 'block');
  operationCommand(profiles, 'profiles explain', { args: ['id', 'domain'] }, ({ domain, blocked, why }) => [
    `${domain} is ${blocked ? '' : 'not '}blocked. ${why}`,
  ]);
}
