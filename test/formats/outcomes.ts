import { world } from '../support/world.js';

/** What a dry run of a file would do: its names and addresses by outcome, in alphabetical order. */
export async function outcomesOf(content) {
  const { preview } = await (await world()).add(content, { dryRun: true });
  const outcomes = {};
  for (const { value, outcome } of preview.rows()) outcomes[outcome] = [...(outcomes[outcome] ?? []), value].sort();
  return outcomes;
}
