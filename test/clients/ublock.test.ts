import { StaticNetFilteringEngine } from '@gorhill/ubo-core';
import { expect, onTestFinished, test } from 'vitest';
import { service } from '../support/service.js';
import { BLOCKED, blockedBy, REPORTED } from './links.js';

test("uBlock Origin's engine blocks the listed links alone", async () => {
  const { add, call, operator } = await service();
  await add(REPORTED);
  const engine = await StaticNetFilteringEngine.create();
  onTestFinished(() => StaticNetFilteringEngine.release());
  await engine.useLists([{ name: 'reefbell', raw: (await call('/v1/lists/ublock', operator)).text }]);
  for (const type of ['main_frame', 'script'])
    expect(await blockedBy((url) => engine.matchRequest({ originURL: 'http://start.test/', url, type }) === 1)).toEqual(
      BLOCKED,
    );
});
