import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { canonicalRange } from '../../src/core/address.js';
import { SECOND } from '../../src/core/time.js';
import { damaged, fuzz, mangled, PATIENT } from '../support/fuzz.js';
import { sensorOf } from '../support/sensors.js';
import { service } from '../support/service.js';

const either = (...texts) => fc.oneof(...texts.flatMap((text) => [fc.constant(text), mangled(text)]));
const address = either('203.0.113.7', '2001:db8::7', '198.51.100.0/24');
const alert = fc.record({
  scenario: either('crowdsecurity/ssh-bf', 'crowdsecurity/http-probing'),
  stop_at: either('2030-03-04T12:00:00Z'),
  source: fc.record({ scope: fc.constantFrom('Ip', 'Ip', 'Range'), value: address }),
});
const json = fc.array(alert, { minLength: 1, maxLength: 3 }).map((alerts) => JSON.stringify(alerts));
const zipped = json.map((text) => gzipSync(text));
const upload = fc.oneof(
  fc.record({ body: fc.oneof(json, json.chain(mangled)) }),
  fc.record({ body: fc.oneof(zipped, damaged(zipped)), headers: fc.constant({ 'content-encoding': 'gzip' }) }),
);

test("no agent's alerts or bouncer's question get a 500, and bouncers are given only addresses", PATIENT, async () => {
  const running = await service();
  const { token } = await sensorOf(running);
  const bouncer = { headers: { 'x-api-key': (await running.key('enterprise', 'list')).secret } };
  const banned = new Set();
  await fuzz(
    100,
    fc.asyncProperty(upload, fc.constantFrom('ip', 'range', 'value'), address, async (sent, field, value) => {
      running.pass(SECOND);
      const answers = [
        await running.call('/crowdsec/v1/alerts', token, { method: 'POST', ...sent }),
        await running.call('/crowdsec/v1/watchers/login', undefined, { method: 'POST', ...sent }),
        await running.call(`/crowdsec/v1/decisions?${new URLSearchParams({ [field]: value })}`, undefined, bouncer),
      ];
      expect(Math.max(...answers.map(({ status }) => status)), running.logged.at(-1)).toBeLessThan(500);
      const { body } = await running.call('/crowdsec/v1/decisions/stream', undefined, bouncer);
      for (const ban of body.new ?? []) banned.add(ban.value);
    }),
  );
  expect([...banned]).toContain('203.0.113.7');
  expect([...banned].filter((value) => !canonicalRange(value))).toEqual([]);
});
