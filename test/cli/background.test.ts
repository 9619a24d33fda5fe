import { expect, test } from 'vitest';
import { reefbell } from '../support/command.js';
import { PASSWORD, visitor } from '../support/dashboard.js';
import { call } from '../support/service.js';
import { names, tempFile } from '../support/temp.js';
import { eventually } from '../support/world.js';

test("the console's long work runs on the server's worker, which reports its progress and its refusals", async () => {
  const cli = reefbell();
  await cli.json('import', tempFile([...names(20_000), 'other.test'].join('\n')), '--type', 'malware');
  const server = await cli.serve();
  const operator = visitor({ url: () => server.url });
  await operator.ok('POST /app/invite/accept', {
    token: server.operator_link.split('#')[1],
    email: 'op@example.org',
    password: PASSWORD,
  });

  const allowing = operator.ok('PUT /app/admin/allows/bad.test');
  await eventually(() => operator.ok('GET /app/console/progress')).toMatchObject([
    { phase: 'Judging the names below bad.test' },
  ]);
  expect(await allowing).toMatchObject({ retracted_count: 20_000 });
  await eventually(async () => (await call(`${server.url}/blocklist.txt`)).text).toBe('other.test\n');
  expect(await operator.ask('DELETE /app/admin/allows/other.test')).toMatchObject({
    status: 404,
    body: { message: expect.stringContaining('not on the allowlist') },
  });
  expect([await server.stop(), server.stderr]).toEqual([0, '']);
});
