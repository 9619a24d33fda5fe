import { expect, test } from 'vitest';
import { LookupRecorder } from '../../src/dns/resolver/lookup-recorder.js';

test("a stop delivers the lookups that wait for their device's name", async () => {
  let answer;
  const upstreams = {
    hasLocal: true,
    ask: () =>
      new Promise((resolve) => {
        answer = resolve;
      }),
  };
  const delivered = [];
  const recorder = new LookupRecorder(
    upstreams,
    () => 1000,
    async (lines) => delivered.push(...lines),
  );
  recorder.record({ key: '10.0.0.8', address: '10.0.0.8', isAtHome: true, network: { id: 'home' } }, 'old.test', '\n');
  const stopped = recorder.flush(true);
  answer(undefined);
  await stopped;
  expect(delivered).toEqual([['home', '1000 10.0.0.8 old.test\n']]);
});
