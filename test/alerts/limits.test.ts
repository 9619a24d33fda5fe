import { expect, onTestFinished, test, vi } from 'vitest';
import { DAY, floorTo } from '../../src/core/time.js';
import { brief, site } from './site.js';

const hit = (domain, client_numbers = [1]) => ({ domain, outcome: 'blocked', count: 1, client_numbers });

test("a batch unpacks an alert's clients once, however many of its hits are for that alert", async () => {
  const at = await site();
  await at.list(['bad.test']);
  const hundred = (start) => Array.from({ length: 100 }, (_, number) => 100 * start + number + 1);
  await at.send({ hits: Array.from({ length: 101 }, (_, start) => hit('bad.test', hundred(start))) });
  const parse = vi.spyOn(JSON, 'parse');
  onTestFinished(() => parse.mockRestore());
  await at.send({ hits: Array.from({ length: 200 }, (_, number) => hit(`n${number}.bad.test`)) });
  expect(parse.mock.calls.filter(([text]) => `${text}`.startsWith('[1,2,3,')).length).toBe(1);
  expect(brief(await at.alerts())).toEqual(['bad.test blocked 301 by 10000']);
});

test("past a day's 20,000 minor alerts the loss is reported, and urgent alerts still get through", async () => {
  const at = await site();
  await at.list(['a.test', 'b.test'], { type: 'malware' });
  await at.list(['c2.test']);
  const spent = { sensorId: at.sensor.id, day: floorTo(at.clock(), DAY), counter: 'minor', amount: 19_999 };
  await at.write((session) => session.upsert('sensorDays', [spent]));
  for (let time = 0; time < 2; time++) await at.send({ hits: [hit('a.test'), hit('b.test')] });
  await at.send({ hits: [{ ...hit('c2.test'), outcome: 'reached' }] });
  expect(brief(await at.alerts())).toEqual(['a.test blocked 2 by 1', 'c2.test reached 1 by 1']);
  expect(await at.withheld()).toMatchObject([{ domain: null, count: 2 }]);
  at.pass(DAY);
  await at.send({ hits: [hit('b.test')] });
  expect(await at.alerts()).toHaveLength(3);
});
