import { setImmediate } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { liveLeases, RENEWAL, takeLease } from '../../src/store/leases.js';
import { eventually, world } from '../support/world.js';

async function leased() {
  const { store, clock, pass } = await world();
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => vi.useRealTimers());
  const giveBack = await takeLease(store, 'work', clock, async () => true);
  const ends = async () => (await liveLeases(store, 'work', clock())).map(({ expiresAt }) => expiresAt);
  function renew() {
    pass(RENEWAL);
    vi.advanceTimersByTime(RENEWAL);
  }
  return { store, giveBack, ends, renew };
}

test("a renewal doesn't take the write lock, so a holder that is busy can't stall other writers", async () => {
  const { store, giveBack, ends, renew } = await leased();
  const [first] = await ends();
  await store.write(async () => {
    renew();
    await eventually(ends).toEqual([first + RENEWAL]);
  });
  await giveBack();
});

test('a lease that is given back during a renewal stays gone', async () => {
  const { store, giveBack, ends, renew } = await leased();
  const { writeAlone } = store;
  let sent;
  const isSending = new Promise((resolve) => {
    vi.spyOn(store, 'writeAlone').mockImplementation((...row) => {
      resolve();
      // The renewal is slow: it reaches the server after any write that starts now.
      sent = setImmediate()
        .then(() => store.write(async () => undefined))
        .then(() => writeAlone(...row));
      return sent;
    });
  });
  renew();
  await isSending;
  await giveBack();
  await sent;
  expect(await ends()).toEqual([]);
});
