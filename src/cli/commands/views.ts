import type { Command } from 'commander';
import type { OperationOutput } from '../../contract/admin/index.js';
import { FEEDS_COMMAND, FILTER_FLAGS, testSteps } from '../../contract/checklist.js';
import { plural } from '../../core/text.js';
import { operationCommand } from '../operation.js';
import { nextPage, tableOf } from '../output.js';

function checklistLines(checklist: OperationOutput<'overview'>['checklist']): string[] {
  if (!checklist) return [];
  const step = (isDone: boolean, words: string, ...commands: string[]): string[] =>
    isDone ? [] : [`  ${words}`, ...commands.map((command) => `    ${command}`)];
  return [
    '',
    'Still to do ("reefbell checklist hide" hides this):',
    ...step(checklist.feeds, 'Download lists of threats:', FEEDS_COMMAND),
    ...step(
      checklist.resolver,
      "Start the filtering resolver with your router's address, or add a sensor beside your own resolver:",
      `reefbell serve ${FILTER_FLAGS}`,
      'reefbell sensors add home',
    ),
    ...step(
      checklist.blocked,
      `Block a first test name${checklist.resolver ? '.' : ', once a resolver or a sensor is connected.'}`,
      ...(checklist.resolver ? testSteps(checklist.resolver_address) : []).flatMap(({ words, command }) => [
        words,
        `  ${command}`,
      ]),
    ),
  ];
}

export function checklistCommand(program: Command): void {
  const checklist = program.command('checklist').description("hide the overview's first steps");
  operationCommand(checklist, 'checklist hide', {}, () => ['The checklist is hidden.']);
}

export function overviewCommand(program: Command): void {
  operationCommand(program, 'overview', {}, ({ active, review, feeds, sensors, checklist }) => [
    `${plural(active, 'active threat')}.`,
    `Waiting for review: ${plural(review.appeals, 'appeal')}, ${plural(review.doubted, 'doubted listing')}, ${plural(review.held, 'held name')} and ${plural(review.hints, 'hint')}.`,
    `${plural(feeds.all, 'feed')}, of which ${feeds.failing} failing or stale.`,
    `${plural(sensors.all, 'sensor')}, of which ${sensors.pending} waiting for approval and ${sensors.unwell} silent or reading nothing.`,
    ...checklistLines(checklist),
  ]);
}

export function threatsCommand(program: Command): void {
  operationCommand(program, 'threats', { args: ['q'] }, (page) => [
    ...tableOf(
      page.data,
      {
        domain: 'domain',
        type: 'type',
        family: ({ context }) => context.families[0] ?? null,
        confidence: 'confidence',
        status: 'status',
        listed: 'timestamp',
      },
      'No threat matches.',
    ),
    ...nextPage(page),
  ]);
}

export function logLines(page: OperationOutput<'log'>): string[] {
  return [
    ...tableOf(page.data, { when: 'at', who: 'actor', action: 'action', on: 'subject' }, 'Nothing matches.'),
    ...nextPage(page),
  ];
}

export function logCommand(program: Command): void {
  operationCommand(program, 'log', { args: ['q'] }, logLines);
}
