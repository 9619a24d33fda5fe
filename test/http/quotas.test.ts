import { expect, test, vi } from 'vitest';
import { Quotas } from '../../src/access/quotas.js';
import { MINUTE } from '../../src/core/time.js';
import { service } from '../support/service.js';
import { START, world } from '../support/world.js';

const LIMITS = { perMinute: 2, perDay: 5, streams: 0 };

test('a refused request costs nothing, and the day ends a quota whose minute has room', async () => {
  const quotas = await Quotas.load((await world()).store, START);
  const answers = [];
  for (const minute of [0, 0, 0, 0, 1, 1, 2, 2, 3]) {
    const { granted, window, remaining } = await quotas.take('ann', LIMITS, START + minute * MINUTE);
    answers.push(`${granted ? 'yes' : 'no'} ${window} ${remaining}`);
  }
  expect(answers).toEqual([
    ...['yes minute 1', 'yes minute 0', 'no minute 0', 'no minute 0', 'yes minute 1', 'yes minute 0'],
    ...['yes day 0', 'no day 0', 'no day 0'],
  ]);
});

test('counts that could not be saved are saved the next time, once', async () => {
  const { store } = await world();
  const quotas = await Quotas.load(store, START);
  await quotas.take('ann', LIMITS, START);
  vi.spyOn(store, 'write').mockRejectedValueOnce(new Error('away'));
  await expect(quotas.save(START)).rejects.toThrow('away');
  for (let time = 0; time < 2; time++) await quotas.save(START);
  const restarted = await Quotas.load(store, START);
  expect(await restarted.take('ann', LIMITS, START, 0)).toMatchObject({ window: 'minute', remaining: 1 });
  expect(await restarted.take('ann', { ...LIMITS, perMinute: 9 }, START, 0)).toMatchObject({ remaining: 4 });
});

test("an account's test keys don't spend its live quota", async () => {
  const { call, key } = await service();
  const [live, sandbox] = [await key('free'), await key('free', 'test')];
  await call('/v1/threats/recent', sandbox.secret);
  expect((await call('/v1/threats/recent', live.secret)).headers['x-ratelimit-remaining']).toBe('4');
});
