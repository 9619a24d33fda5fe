// Runs one round of pulls or lapses on its own thread, as one more writer to the store, so that requests never wait for it.
import { parentPort, workerData } from 'node:worker_threads';
import { lapseFeeds } from '../feeds/lapse.js';
import { pullFeeds } from '../feeds/pull.js';
import { createIngest } from '../ingest/ingest.js';
import { openStore } from '../store/open.js';
import type { RoundNews, RoundOrder } from './feeds.js';

const { task, timeout, feeds, ...location } = workerData as RoundOrder;
const stopping = new AbortController();
parentPort?.once('message', () => stopping.abort()).unref();
const { signal } = stopping;
const tell = (news: RoundNews): void => parentPort?.postMessage(news);

const store = await openStore(location);
try {
  const ingest = createIngest(store, Date.now);
  if (task === 'lapse') await lapseFeeds(ingest, feeds, signal, (name) => tell({ name, hasLapsed: true }));
  else
    await pullFeeds(ingest, feeds, { timeout, onlyIfDue: true, signal }, (pulled) =>
      tell('error' in pulled ? pulled : { ...pulled, summary: undefined }),
    );
} catch (error) {
  if (!signal.aborted) throw error;
} finally {
  await store.close();
}
