import { HOUR, MINUTE } from '../../src/core/time.js';
import { pullFeed } from '../../src/feeds/pull.js';
import { subscribe } from '../../src/feeds/subscriptions.js';
import { findFeed } from '../../src/store/feeds.js';
import { web } from '../support/web.js';
import { world } from '../support/world.js';

export const uuid = (number) => `00000000-0000-4000-8000-${`${number}`.padStart(12, '0')}`;
export const refusing = (status, wait) => (response) =>
  response.writeHead(status, wait && { 'retry-after': wait }).end();

/** A store that follows a server whose `answer` gives a value, or a function that answers by itself. */
export async function following(path, answer) {
  const base = await world();
  const faults = [];
  const page = (response, request) => {
    const given = faults.shift() ?? answer(new URL(request.url, 'http://feed'), response);
    if (typeof given === 'function') given(response);
    else response.end(JSON.stringify(given));
  };
  const site = await web(new Proxy({}, { get: () => page }));
  const feed = { name: 'f', url: site.url + path, type: 'malware', interval: HOUR, header: 'Authorization: secret' };
  await subscribe(base.ingest, [{ ...feed, protects: null, recentOnly: 0, restricted: false }]);
  return {
    ...base,
    faults,
    feed: () => findFeed(base.store, 'f'),
    copy: () => base.store.query.selectFrom('feedObjects').selectAll().execute(),
    asked: () => site.requests.map(({ url }) => decodeURIComponent(url)),
    statuses: async () => Object.fromEntries((await base.threats()).map(({ value, status }) => [value, status])),
    pull(options = {}) {
      site.requests.length = 0;
      return pullFeed(base.ingest, 'f', { timeout: MINUTE, ...options });
    },
  };
}
