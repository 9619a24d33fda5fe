import { statSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { lineageOf } from '../../src/core/domain.js';
import { DAY, HOUR } from '../../src/core/time.js';
import { History } from '../../src/sensor/history/history.js';
import { ListCopy } from '../../src/sensor/list-copy.js';
import { Matcher } from '../../src/sensor/matcher.js';
import { Pairing } from '../../src/sensor/pairing.js';
import { newState } from '../../src/sensor/state.js';
import { fuzz, PATIENT } from '../support/fuzz.js';
import { tempDir } from '../support/temp.js';
import { START } from '../support/world.js';

const NAMES = ['a.test', 'x.a.test', 'y.x.a.test', 'b.test', 'x.b.test', 'c.co.uk', 'odd é.c.co.uk'];
const name = fc.constantFrom(...NAMES);
const step = fc.oneof(
  { weight: 8, arbitrary: fc.record({ ask: name, client: fc.constantFrom('10.0.0.1', '10.0.0.2', '') }) },
  { weight: 1, arbitrary: fc.record({ list: fc.constantFrom(...NAMES.slice(0, -1)) }) },
  { weight: 3, arbitrary: fc.constantFrom({ flood: true }, { tidy: true }, { wait: 5 * HOUR }) },
);

function lookBack(history, listedAs, hasTime) {
  history.lookBack({
    hasTime: () => hasTime,
    mayMatch: (asked) => listedAs(asked) !== undefined,
    listingOf: (lookups) => ({ domain: listedAs(lookups.name), listedAt: 0 }),
    onFound: (found) => found.map((lookups) => history.hits.add({ ...lookups, outcome: 'earlier' })),
  });
}

test('however lookups are sorted and merged, looking back finds each once', PATIENT, () =>
  fuzz(
    4,
    fc.property(fc.array(step, { minLength: 80, maxLength: 80 }), (steps) => {
      let now = START;
      const history = new History(tempDir(), { age: 100 * DAY, size: 2 ** 30 }, () => now);
      const [expected, found] = [{}, {}];
      let unfound = [];
      for (const { ask, client, list, flood, tidy, wait = 0 } of [
        ...steps,
        ...['a.test', 'b.test', 'c.co.uk'].map((last) => ({ list: last })),
      ]) {
        now += wait;
        if (ask) unfound.push({ ask, client });
        if (ask) history.lookups.add(ask, client, now, 'asked');
        // Enough to have the unsorted blocks sorted.
        for (let count = 0; flood && count < 12_000; count++)
          history.lookups.add(`${'x'.repeat(240)}${count}.test`.slice(-253), '', now, 'asked');
        history.commit(() => undefined);
        for (let count = 0; tidy && count < 256; count++) history.tidy();
        if (!list) continue;
        const listedAs = (asked) => (lineageOf(asked).includes(list) ? list : undefined);
        for (const pair of unfound.filter((own) => listedAs(own.ask)))
          expected[`${list} ${pair.client}`] = (expected[`${list} ${pair.client}`] ?? 0) + 1;
        unfound = unfound.filter((own) => !listedAs(own.ask));
        history.noteListed(0, list);
        while (history.isSearching) lookBack(history, listedAs, false);
        for (const hit of history.hits.takeUnsent('earlier'))
          found[`${hit.domain} ${hit.client}`] = (found[`${hit.domain} ${hit.client}`] ?? 0) + hit.count;
      }
      history.close();
      expect(found).toEqual(expected);
    }),
  ),
);

test('at its size on disk, the history drops its oldest lookups', () => {
  const directory = tempDir();
  const history = new History(directory, { age: 14 * DAY, size: 2 ** 20 }, () => START);
  for (let round = 0; round < 40; round++) {
    for (let count = 0; count < 2000; count++)
      history.lookups.add(`host${count}.round${round}.test`, '10.0.0.1', START, 'asked');
    history.commit(() => undefined);
  }
  history.noteListed(0);
  lookBack(history, (asked) => /round(?:0|39)\.test$/.exec(asked)?.[0], true);
  expect(history.hits.takeUnsent('earlier')).toMatchObject([{ domain: 'round39.test', count: 2000 }]);
  history.close();
  expect(statSync(join(directory, 'history.db')).size).toBeLessThan(1.1 * 2 ** 20);
});

test('a query and its block pair in either order, and across a restart', () => {
  let now = 0;
  const half = (client) => ({ name: 'bad.test', domain: 'bad.test', client, time: START, isEarlier: false });
  const first = new Pairing(() => now, undefined);
  first.block(half('a'));
  for (const client of ['a', 'b', 'c']) first.query(half(client));
  const second = new Pairing(() => now, JSON.parse(JSON.stringify(first.unpaired)));
  expect([second.block(half('')), second.takeUnblocked(false)]).toEqual(['c', []]);
  now += 4000;
  expect(second.takeUnblocked(false)).toMatchObject([{ client: 'b' }]);
});

test('a lookup that was just found in the history is not lost if the sensor is killed before its next commit', () => {
  const [directory, clock] = [tempDir(), () => START];
  const list = new ListCopy(clock);
  function start() {
    const history = new History(directory, { age: 14 * DAY, size: 2 ** 30 }, clock);
    const site = { clock, monotonic: clock };
    return { history, matcher: new Matcher({ list, history, site, state: newState(0) }) };
  }
  const killed = start();
  killed.matcher.query({ name: 'bad.test', client: '10.0.0.1', time: START });
  killed.history.commit(() => undefined);
  list.listings.apply({ value: 'bad.test', audiences: 1, grade: 1, listedAt: START / 1000 - 1 });
  killed.history.noteListed(0, 'bad.test');
  killed.matcher.lookBack(() => true);
  killed.history.close();

  const { history, matcher } = start();
  matcher.settle(true);
  expect(history.commit(() => history.hits.takeUnsent('reached'))).toMatchObject([{ domain: 'bad.test', count: 1 }]);
  history.close();
});
