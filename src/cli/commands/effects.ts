import type { Command } from 'commander';
import { plural } from '../../core/text.js';
import { operationCommand } from '../operation.js';

export function effectsCommand(program: Command): void {
  operationCommand(program, 'effects', { args: ['domain'] }, (found) => [
    `${found.domain} is ${found.listed ? '' : 'not '}listed.`,
    ...(found.released ? ['It was listed in spite of the guard, and an allow would erase that decision.'] : []),
    ...found.listed_parents.map((parent) => `Its parent ${parent} would come off the list too.`),
    `It has ${plural(found.listed_subdomain_count, 'listed subdomain')}.`,
    ...found.listed_subdomains.map((name) => `  ${name}`),
  ]);
}
