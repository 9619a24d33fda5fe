import { expect, onTestFinished, test } from 'vitest';
import { DAY } from '../../src/core/time.js';
import { dropHistory } from '../support/retention.js';
import { call, node, service } from '../support/service.js';

const validators = ({ headers }) => [headers.etag, headers['last-modified']];

test("a list's validators change only with its body", async () => {
  const running = await service();
  const fetchAll = () =>
    Promise.all(
      ['domains?type=phishing', 'rpz?type=phishing', 'domains', 'domains?min_confidence=0.9'].map((list) =>
        running.call(`/v1/lists/${list}`),
      ),
    );
  const changedBy = async (names, options) => {
    const before = await fetchAll();
    await running.add(names, options);
    await running.publish();
    return (await fetchAll()).map((after, at) => {
      expect(after.headers.etag !== before[at].headers.etag).toBe(after.text !== before[at].text);
      return after.headers['last-modified'] !== before[at].headers['last-modified'];
    });
  };
  expect(await changedBy(['kit.test'], { type: 'phishing' })).toEqual([true, true, true, true]);
  expect(await changedBy(['bot.test'], { type: 'botnet' })).toEqual([false, false, true, true]);
  expect(await changedBy(['kit.test'], { type: 'phishing', source: 'other' })).toEqual([false, false, false, true]);
  expect((await running.call('/v1/lists/domains?type=phishing&type=botnet')).text).toBe('kit.test\nbot.test\n');
});

test('a node that starts between two editions serves the next, with the same body and validators as the others', async () => {
  const { add, publish, pass, store, settings, clock, url } = await service();
  await add(['a.test']);
  await publish();
  pass(1000);
  await add(['b.test']);
  await add(['a.test', 'waiting.test'], { source: 'other' });
  const other = await node(store, settings, clock);
  onTestFinished(() => other.stop());
  expect((await call(`${other.url}/blocklist.txt`)).text).toBe('a.test\nb.test\nwaiting.test\n');
  for (const path of ['/blocklist.txt', '/v1/lists/rpz?min_confidence=0.9']) {
    const [first, second] = [await call(url() + path), await call(other.url + path)];
    expect([second.text, ...validators(second)]).toEqual([first.text, ...validators(first)]);
  }
});

test('after the clock has been a year ahead, lists go on changing, their dates rise, and the log is still trimmed', async () => {
  const { add, publish, pass, call, ingest, store } = await service();
  const dates = [];
  for (const [name, jump] of [
    ['a.test', 0],
    ['b.test', 365 * DAY],
    ['c.test', -365 * DAY],
    ['d.test', 0],
  ]) {
    pass(jump);
    await add([name]);
    await publish();
    const { text, headers } = await call('/v1/lists/rpz');
    expect(text).toContain(`${name} CNAME`);
    dates.push(Date.parse(headers['last-modified']) / 1000);
    expect(text).toContain(` ${dates.at(-1)} `);
  }
  expect(dates).toEqual([...new Set(dates)].sort((a, b) => a - b));
  pass(31 * DAY);
  await dropHistory(ingest);
  expect(await store.query.selectFrom('changeBlocks').selectAll().execute()).toEqual([]);
});
