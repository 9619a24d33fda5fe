import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { reefbell } from '../support/command.js';
import { call, subscribe } from '../support/service.js';
import { names, tempFile } from '../support/temp.js';
import { eventually } from '../support/world.js';

async function open(url, text = '') {
  const socket = connect(new URL(url).port, '127.0.0.1').on('error', () => undefined);
  onTestFinished(() => socket.destroy());
  await once(socket, 'connect');
  socket.write(text);
  return socket;
}

test.skipIf(process.platform !== 'linux')(
  '1,000 subscribers that never read cost little memory, and another gets everything',
  async () => {
    const cli = reefbell();
    const { url, key, child } = await cli.serve();
    const metric = async (name) =>
      Number(new RegExp(`^reefbell_${name} (\\d+)`, 'm').exec((await call(`${url}/metrics`, key)).text)[1]);
    for (let count = 0; count < 1000; count++)
      await open(url, `GET /v1/threats/feed HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer ${key}\r\n\r\n`);
    await eventually(() => metric('stream_subscribers')).toBe(1000);
    const reader = await subscribe(`${url}/v1/threats/feed`, key);

    // 14 MB of events for each of them.
    await cli.json('import', tempFile([...names(60_000), 'z-last.test'].join('\n')), '--type', 'malware');
    await eventually(() => reader.text.slice(-300)).toContain('z-last.test');
    expect(reader.domains()).toHaveLength(60_001);
    expect(await metric('stream_lag_changes')).toBeGreaterThan(10_000);
    const peak = Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))[1]) / 1024;
    expect(peak).toBeLessThan(400);
  },
);

test('connections are capped, and silent or dawdling ones are ended', async () => {
  const { url } = await reefbell().serve(['--max-connections', '2', '--idle-timeout', '2s']);
  const idlers = [await open(url), await open(url, 'GET /healthz HTTP/1.1\r\nX-Slow: ')];
  const drip = setInterval(() => idlers[1].write('x'), 200);
  onTestFinished(() => clearInterval(drip));
  await expect(call(`${url}/healthz`)).rejects.toThrow();
  await eventually(() => idlers.map((socket) => socket.resume().destroyed)).toEqual([true, true]);
  expect((await call(`${url}/healthz`)).status).toBe(200);
});
