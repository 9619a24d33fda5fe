import { HOUR, MINUTE } from '../../src/core/time.js';
import { pullFeed } from '../../src/feeds/pull.js';
import { feedRecords } from '../../src/feeds/status.js';
import { subscribe } from '../../src/feeds/subscriptions.js';
import { findFeed } from '../../src/store/feeds.js';
import { web } from '../support/web.js';
import { world } from '../support/world.js';

export const DOWN = (response) => response.writeHead(503).end();

/** A store with one feed, which has been pulled if there is a first page. */
export async function subscribed(first, settings = {}, policy = {}) {
  const base = await world(policy);
  const site = await web();
  const feed = {
    name: 'f',
    url: `${site.url}/f`,
    type: 'malware',
    interval: HOUR,
    header: null,
    protects: null,
    recentOnly: 0,
  };
  await subscribe(base.ingest, [{ ...feed, restricted: false, ...settings }]);
  const pull = (page, options = {}) => {
    site.pages['/f'] = Array.isArray(page) ? page.join('\n') : page;
    return pullFeed(base.ingest, 'f', { timeout: MINUTE, ...options });
  };
  if (first) await pull(first);
  const record = async (options = {}) => (await feedRecords(base.ingest, options))[0];
  return { ...base, site, pull, record, feed: () => findFeed(base.store, 'f') };
}
