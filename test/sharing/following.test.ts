import { expect, test } from 'vitest';
import { changeFeed } from '../../src/feeds/change.js';
import { following, uuid } from './followed.js';

test.each(['/feed/manifest.json', '/event.json'])(
  'what is set during a pull of %s is applied at once',
  async (path) => {
    const Attribute = [{ type: 'domain', value: 'a.test', to_ids: true }];
    const answer = ({ pathname }) =>
      pathname.endsWith('manifest.json') ? { [uuid(1)]: { timestamp: 1 } } : { Event: { Attribute } };
    const { pull, faults, ingest, threats, feed, clock } = await following(path, answer);
    faults.push(async (response) => {
      await changeFeed(ingest, 'f', { type: 'botnet' }, {});
      response.end(JSON.stringify(answer({ pathname: path })));
    });
    await pull();
    expect((await feed()).nextPullAt).toBeLessThanOrEqual(clock());
    await pull();
    expect((await threats())[0].basis).toContain('botnet');
  },
);
