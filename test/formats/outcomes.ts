import { kindOf } from '../../src/core/kinds/index.js';
import { world } from '../support/world.js';

/** What a dry run of a file would do: its values of some kinds by outcome, in alphabetical order. */
export async function outcomesOf(content, kinds = ['domain', 'address']) {
  const { preview } = await (await world()).add(content, { dryRun: true });
  const outcomes = {};
  for (const { value, outcome } of preview.rows())
    if (kinds.includes(kindOf(value).name)) outcomes[outcome] = [...(outcomes[outcome] ?? []), value].sort();
  return outcomes;
}
