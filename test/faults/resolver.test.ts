import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { freePort } from '../../harness/ports.js';
import { asker } from '../../harness/resolvers.js';
import { a, ask, OPEN, outcomeOf, upstream } from '../resolver/support.js';
import { reefbell } from '../support/command.js';
import { tempDir, tempFile } from '../support/temp.js';
import { eventually } from '../support/world.js';

const KILLS = Number(process.env.REEFBELL_KILLS ?? 10);
const patient = { timeout: 30_000 * KILLS };

/** The resolver in a server or in a sensor, as a process that can be killed and started again. */
async function resolverIn(runner) {
  const [cli, source, port] = [reefbell(), await upstream(), await freePort()];
  const filter = ['--filter', `127.0.0.1:${port}`, '--upstream', source.address];
  const list = (lines) => cli.json('import', tempFile(lines.join('\n')), '--type', 'botnet');
  const outcome = async (name) => outcomeOf(await ask(port, name));
  await list(['bad.test']);
  const args = ['serve', '--port', '0'];
  if (runner === 'sensor') {
    const { token } = await cli.json('sensors', 'add', 'site');
    args.splice(0, 3, 'sensor', '--server', (await cli.serve()).url, '--token', token, '--state', tempDir());
  }
  let running;
  async function start() {
    running = cli.start([...args, ...filter]);
    // A query that comes before the port answers is lost, and this asker soon gives up on it.
    await eventually(() => asker(port)('bad.test')).toBe('ENOTFOUND');
  }
  await start();
  return { cli, source, port, list, outcome, start, kill: () => running.child.kill('SIGKILL') && running.exit };
}

test.each(['server', 'sensor'])(
  "killed while its list changes, a %s's resolver never lets through a name that it has blocked",
  patient,
  async (runner) => {
    const { cli, port, list, outcome, start, kill } = await resolverIn(runner);
    const blocked = ['bad.test'];
    const leaked = [];
    let isAsking = true;
    // These queries also arrive while the process starts, and keep its history busy when it is killed.
    const asking = (async () => {
      for (let turn = 0, resolve = asker(port); isAsking; turn++) {
        const name = blocked.at(-1);
        if ((await resolve(name)) === OPEN) leaked.push(name);
        await Promise.all([resolve(`n${turn}.test`), sleep(5)]);
      }
    })();
    const delays = fc.sample(fc.noBias(fc.nat(400)), { seed: 8, numRuns: Math.ceil(KILLS / 4) });
    for (const [round, delay] of delays.entries()) {
      const fresh = Array.from({ length: 500 }, (_, at) => `r${round}-${at}.test`);
      await Promise.all([list(fresh), sleep(delay).then(kill)]);
      await start();
      await eventually(() => outcome(fresh.at(-1))).toBe('blocked');
      blocked.push(fresh.at(-1));
    }
    isAsking = false;
    await asking;
    expect([leaked, await outcome('fine.test')]).toEqual([[], OPEN]);
    // No kill has damaged the history, in which looking back finds the lookup just made.
    await list(['fine.test']);
    await eventually(async () =>
      (await cli.json('alerts', 'list', '--limit', '1000')).data.map(({ domain }) => domain),
    ).toContain('fine.test');
  },
);

test.each(['server', 'sensor'])(
  "while its upstream is silent a %s's resolver blocks and serves stale answers, and it recovers by itself",
  async (runner) => {
    const { source, port, list, outcome, start, kill } = await resolverIn(runner);
    const answering = ({ name }) => ({ answers: [a(name, OPEN, 1)] });
    source.respond = answering;
    expect(await outcome('known.test')).toBe(OPEN);
    source.respond = () => undefined;
    await eventually(() => ask(port, 'known.test')).toMatchObject({ answers: [{ data: OPEN }], error: { code: 3 } });
    await list(['known.test']);
    await eventually(() => outcome('known.test')).toBe('blocked');
    expect(await outcome('new.test')).toBe('SERVFAIL');

    await kill();
    await start();
    expect(await Promise.all(['known.test', 'new.test'].map(outcome))).toEqual(['blocked', 'SERVFAIL']);
    source.respond = answering;
    await eventually(() => outcome('new.test')).toBe(OPEN);
  },
);
