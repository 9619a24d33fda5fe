import { once } from 'node:events';
import { createServer } from 'node:tls';
import { describe, expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../harness/ports.js';
import { programPath } from '../../harness/programs.js';
import { MINUTE } from '../../src/core/time.js';
import { launch } from '../support/command.js';
import { lacksProgram } from '../support/needs.js';
import { call, node, service, subscribe } from '../support/service.js';
import { tempDir } from '../support/temp.js';
import { eventually } from '../support/world.js';

async function redis(port) {
  const running = launch(programPath('redis-server'), [
    '--port',
    `${port}`,
    '--bind',
    '127.0.0.1',
    '--save',
    '',
    '--dir',
    tempDir(),
  ]);
  await eventually(() => running.stdout).toMatch(/Ready to accept/);
  return running;
}

async function twoNodes() {
  const port = await freePort();
  const server = await redis(port);
  const first = await service({ redisUrl: `redis://127.0.0.1:${port}` });
  const second = await node(first.store, first.settings, first.clock);
  onTestFinished(second.stop);
  const urls = [first.url(), second.url];
  const granted = async (count, key) => {
    const answers = await Promise.all(
      Array.from({ length: count }, (_, index) => call(`${urls[index % 2]}/v1/threats/stats`, key)),
    );
    expect(answers.filter(({ status }) => status !== 200 && status !== 429)).toEqual([]);
    return answers
      .filter(({ status }) => status === 200)
      .map(({ headers }) => Number(headers['x-ratelimit-remaining']))
      .sort();
  };
  return { ...first, port, server, urls, granted };
}

test('a rediss:// connection names its server', async () => {
  const names = [];
  const server = createServer({ SNICallback: (name, done) => done(new Error(`${names.push(name)}`)) });
  await once(server.listen(0, 'localhost'), 'listening');
  onTestFinished(() => server.close());
  await service({ redisUrl: `rediss://localhost:${server.address().port}` });
  await eventually(() => names[0]).toBe('localhost');
});

describe.skipIf(lacksProgram('redis-server'))('with Redis', () => {
  test('nodes share one exact quota, and one count of streams', async () => {
    const { key, urls, granted } = await twoNodes();
    expect(await granted(40, (await key('free')).secret)).toEqual([0, 1, 2, 3, 4]);
    const { secret } = await key('pro');
    const open = (index) => subscribe(`${urls[index % 2]}/v1/threats/feed`, secret);
    const streams = await Promise.all(Array.from({ length: 14 }, (_, index) => open(index)));
    const held = streams.filter(({ response }) => response.ok);
    expect(held).toHaveLength(10);
    held[0].close();
    await eventually(async () => (await open(1)).response.status).toBe(200);
  });

  test.each(['SIGKILL', 'SIGSTOP'])(
    'after a %s each node counts for itself and says so, until it is back',
    async (signal) => {
      const { server, port, urls, granted, pass, logged } = await twoNodes();
      server.child.kill(signal);
      expect(await granted(40)).toHaveLength(10);
      expect(logged.join()).toMatch(/Redis is unavailable.*counts requests for itself/);
      const degraded = () => Promise.all(urls.map(async (url) => (await call(`${url}/readyz`)).body.degraded));
      expect(await degraded()).toEqual([['redis'], ['redis']]);

      if (signal === 'SIGSTOP') server.child.kill('SIGCONT');
      else await redis(port);
      await eventually(() => granted(2).then(degraded)).toEqual([undefined, undefined]);
      pass(MINUTE);
      expect(await granted(40)).toHaveLength(5);
    },
  );
});
