import { expect, test } from 'vitest';
import { reefbell } from '../support/command.js';
import { tempFile } from '../support/temp.js';

test('the policy lives in the store: serve pins a value, and any other command changes only its own run', async () => {
  const cli = reefbell();
  const published = async (name, ...flags) =>
    (await cli.json('import', tempFile(`${name}\n`, name), '--type', 'malware', ...flags)).published;
  const threshold = async () => (await cli.json('policy', 'show')).find(({ name }) => name === 'threshold');

  expect([await published('a.test', '--threshold', '0.9'), await published('b.test')]).toEqual([0, 1]);
  await cli.json('policy', 'set', '--threshold', '0.8');
  expect([await published('c.test'), (await cli.json('explain', 'b.test')).listed]).toEqual([0, false]);

  const pinned = await cli.serve([], { REEFBELL_THRESHOLD: '0.6' });
  expect([await published('d.test'), await threshold()]).toMatchObject([
    1,
    { name: 'threshold', value: 0.6, from: 'serve' },
  ]);
  await pinned.stop();
  await (await cli.serve()).stop();
  expect(await threshold()).toMatchObject({ value: 0.8, from: 'policy set' });

  await cli.json('policy', 'reset', 'threshold');
  expect((await cli.json('explain', 'c.test')).listed).toBe(true);
  expect(await cli.refusal(['policy', 'set'], { env: { REEFBELL_THRESHOLD: '0.6' } })).toContain('No value was given');
});
