import { execFileSync } from 'node:child_process';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { reefbell } from '../support/command.js';
import { lacksProgram } from '../support/needs.js';
import { recount, storeAt } from '../support/recount.js';
import { report, sensorToken } from '../support/reports.js';
import { call } from '../support/service.js';
import { names } from '../support/temp.js';
import { eventually } from '../support/world.js';

// A limit on the size of the server's files stands in for a full disk, since it needs no mount.
test.skipIf(lacksProgram('prlimit'))(
  'with no room on disk, writes fail clearly, reads go on, and the store is intact',
  async () => {
    const cli = reefbell();
    const token = await sensorToken(cli);
    const server = await cli.serve();
    const { url, key } = server;
    const limit = (size) => execFileSync('prlimit', ['--pid', `${server.child.pid}`, `--fsize=${size}:`]);
    await report(url, token, ['before.test']);

    limit(4096);
    const refused = await report(url, token, names(500));
    expect(refused).toMatchObject({
      status: 503,
      headers: { 'retry-after': '5' },
      body: { message: expect.stringMatching(/disk is full/) },
    });
    await eventually(() => server.stderr).toMatch(new RegExp(`${refused.headers['x-request-id']}.*disk that holds`));
    await eventually(async () => (await call(`${url}/blocklist.txt`)).text).toBe('before.test\n');
    expect((await call(`${url}/v1/threats/stats`, key)).body.total_threats).toBe(1);
    expect((await call(`${url}/readyz`)).body).toEqual({ status: 'ok', degraded: ['writes'] });

    limit('unlimited');
    expect((await report(url, token, names(500))).status).toBe(200);
    expect((await call(`${url}/readyz`)).body).toEqual({ status: 'ok' });
    expect(await recount(await storeAt(cli.data))).toHaveLength(501);
  },
);

test('a server stops when told to, though another program keeps the store locked', async () => {
  const cli = reefbell();
  const server = await cli.serve();
  const stranger = new Database(`${cli.data}/reefbell.db`).exec('begin immediate');
  expect([await server.stop(), server.stderr]).toEqual([1, expect.stringContaining('Stopping took too long')]);
  stranger.close();
});
