import type { Command } from 'commander';
import { REVIEW_CAUSE_WORDS } from '../../contract/review.js';
import { plural } from '../../core/text.js';
import { operationCommand } from '../operation.js';
import { nextPage, tableOf } from '../output.js';

const NAMES = {
  'name, URL or address': 'domain',
  type: 'type',
  score: ({ score }: { score: number }) => score.toFixed(2),
  why: 'why',
} as const;

export function heldCommand(program: Command): void {
  const held = program.command('held').description('see the names that were reported but kept off the list');
  operationCommand(held, 'held list', {}, (names) => tableOf(names, NAMES, 'Nothing is held.'));
  operationCommand(held, 'held release', { args: ['domain'] }, ({ domain, listed }) => [
    `${domain} is ${listed ? 'listed' : 'released, but its evidence is too weak to list it'}. "reefbell held unrelease ${domain}" takes that back.`,
  ]);
  operationCommand(held, 'held releases', {}, (releases) =>
    tableOf(
      releases,
      { domain: 'domain', since: 'created_at', 'while reported by': ({ sources }) => sources.join(', ') },
      'No name is released.',
    ),
  );
  operationCommand(held, 'held unrelease', { args: ['domain'] }, ({ domain, retracted }) => [
    `${domain} is under the guard again${retracted ? ', and is no longer listed' : ''}.`,
  ]);
}

export function reviewCommand(program: Command): void {
  const review = program.command('review').description('decide on held and doubtful names');
  const list: Command = operationCommand(review, 'review list', { args: ['q'], negatable: ['all'] }, (page) => {
    const { all, reason, source, dismissed } = list.opts();
    const showsAll = all ?? Boolean(list.args[0] || reason || source || dismissed);
    return [
      ...tableOf(
        page.data,
        { ...NAMES, 'waits because': ({ waits_because: cause }) => cause && REVIEW_CAUSE_WORDS[cause] },
        showsAll ? 'No unlisted name matches.' : 'Nothing waits for review.',
      ),
      ...nextPage(page),
      ...(showsAll ? [] : ['"reefbell review list --all" also shows the unlisted names that need no decision.']),
    ];
  });
  for (const [name, verb] of [
    ['review confirm', 'Listed'],
    ['review dismiss', 'Dismissed'],
    ['review restore', 'Restored'],
  ] as const)
    operationCommand(review, name, { args: ['domains'] }, ({ domains }) => [
      `${verb} ${plural(domains.length, 'name')}.`,
    ]);
}

export function appealsCommand(program: Command): void {
  const appeals = program.command('appeals').description("answer site owners' appeals");
  operationCommand(appeals, 'appeals list', { args: ['q'] }, (open) =>
    tableOf(open, { id: 'id', domain: 'domain', sent: 'created_at', message: 'message' }, 'No appeals are waiting.'),
  );
  operationCommand(appeals, 'appeals decide', { args: ['id', 'status'] }, ({ domain, status }) => [
    `The appeal for ${domain} is ${status}.`,
  ]);
}

export function contextCommand(program: Command): void {
  const context = program
    .command('context')
    .description("review the families, tags and references from members' sensors");
  operationCommand(context, 'context approve', { args: ['domain'] }, ({ domain }) => [
    `Approved the members' context for ${domain}.`,
  ]);
}
