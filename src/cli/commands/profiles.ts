import type { Command } from 'commander';
import type { OperationOutput } from '../../contract/admin/index.js';
import { encryptedAddressesOf } from '../../contract/device-set-up.js';
import { describeDevice } from '../../core/alert.js';
import { plural, printable } from '../../core/text.js';
import { DAY, formatDuration } from '../../core/time.js';
import { declare, operationCommand, run } from '../operation.js';
import { print, tableOf } from '../output.js';

function resolvingLines(profile: OperationOutput<'profiles add'>): string[] {
  const { resolver, resolver_id, resolves, resolves_until, clients, linked, link_url, history_days } = profile;
  if (!resolver) return [];
  if (!resolves) return ["  The server's resolver doesn't answer for it, because that needs a paid plan."];
  const { https, tls } = encryptedAddressesOf(resolver, resolver_id);
  return [
    `  Resolver id: ${resolver_id}`,
    ...(https ? [`  DoH: ${https}`] : []),
    ...(tls ? [`  DoT: ${tls}`] : []),
    ...(clients.length > 0 ? [`  Clients: ${clients.join(', ')}`] : []),
    `  Link: ${link_url}${linked ? ` (${linked.address} until ${linked.expires_at})` : ''}`,
    `  History: ${history_days > 0 ? formatDuration(history_days * DAY) : 'none'}`,
    ...(resolves_until ? [`  The plan has ended, so the server stops resolving for it at ${resolves_until}.`] : []),
  ];
}

function activityLines({ blocked, requests }: OperationOutput<'profiles activity'>): string[] {
  const device = ({ device }: (typeof blocked)[number]): string | null => device && describeDevice(device);
  return [
    ...tableOf(
      blocked,
      { device, domain: 'domain', 'blocked because': 'why', lookups: 'count', 'last seen': 'last_seen' },
      'No lookup has been blocked lately.',
    ),
    ...requests.map(
      ({ domain, message }) => `Someone asks you to allow ${domain}${message ? `: ${printable(message)}` : '.'}`,
    ),
  ];
}

export function detailLines(profile: OperationOutput<'profiles add'>): string[] {
  const { id, name, audience, token, zone, tsig, dns, entries, resolvers, old_secrets_until: oldUntil } = profile;
  return [
    `${name} (${id}), on the ${audience} list`,
    `  List token:  ${token}`,
    `  Zone:        ${zone}, ${dns ? `at ${dns}` : 'once "reefbell serve" has --dns'}`,
    `  TSIG key:    ${tsig.algorithm}:${tsig.name}:${tsig.secret}`,
    ...profile.ancestors
      .slice(0, 1)
      .map(
        (parent) =>
          `  Parent:     ${parent.name} (${parent.id}), which gives ${plural(profile.inherited.length, 'entry', 'entries')}`,
      ),
    ...resolvingLines(profile),
    ...(profile.block_campaigns ? ['  Its filtering resolvers also block unlisted names that fit a campaign.'] : []),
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
  // The command line may read every secret, so none of the fields is missing.
  operationCommand(profiles, 'profiles show', { args: ['id'] }, (shown) =>
    detailLines(shown as Required<typeof shown>),
  );
  operationCommand(profiles, 'profiles set', { args: ['id'], negatable: ['block_campaigns'] }, detailLines);
  for (const name of ['profiles rotate', 'profiles unlink'] as const)
    operationCommand(profiles, name, { args: ['id'] }, detailLines);
  operationCommand(profiles, 'profiles remove', { args: ['id'] }, ({ id }) => [`Removed ${id}.`]);
  operationCommand(profiles, 'profiles activity', { args: ['id'] }, activityLines);
  operationCommand(profiles, 'profiles dismiss', { args: ['id', 'domain'] }, ({ domain }) => [
    `Turned down the request for ${domain}.`,
  ]);
  operationCommand(profiles, 'profiles test', { args: ['id', 'code'] }, ({ seen }) => [
    seen ? 'The lookup went through this profile.' : 'No resolver of this profile has seen that lookup.',
  ]);
  entryCommand(profiles, 'allow');
  entryCommand(profiles, 'block');
  operationCommand(profiles, 'profiles explain', { args: ['id', 'domain'] }, ({ domain, blocked, why }) => [
    `${domain} is ${blocked ? '' : 'not '}blocked. ${why}`,
  ]);
}
