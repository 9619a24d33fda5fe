import type { Command } from 'commander';
import { operationCommand } from '../operation.js';
import { nameList } from '../output.js';

export function watchCommand(program: Command): void {
  const watch = program.command('watch').description('have sensors look for imitations of your domains');
  operationCommand(watch, 'watch add', { args: ['domain'] }, ({ domain, retracted }) => [
    `Sensors will watch ${domain} within a minute. Watch its owner's other domains too, so that none is taken for an imitation.`,
    ...nameList('Retracted', retracted),
  ]);
  operationCommand(watch, 'watch list', {}, (watched) =>
    watched.length > 0 ? watched.map(({ domain }) => domain) : ['Only the built-in brands are watched.'],
  );
  operationCommand(watch, 'watch remove', { args: ['domain'] }, ({ domain }) => [`${domain} is no longer watched.`]);
}
