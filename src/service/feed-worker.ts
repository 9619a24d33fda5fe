// Runs one round of pulls on its own thread, as one more writer to the store, so that requests never wait for it.
import { parentPort, workerData } from 'node:worker_threads';
import { pullFeeds } from '../feeds/pull.js';
import { Ledger } from '../ingest/transaction.js';
import { openStore } from '../store/open.js';
import type { RoundOrder } from '../jobs/feeds.js';

const { policy, timeout, feeds, ...location } = workerData as RoundOrder;
const stopping = new AbortController();
parentPort?.once('message', () => stopping.abort()).unref();

const store = await openStore(location);
try {
  await pullFeeds(
    new Ledger(store, policy, Date.now),
    feeds,
    { timeout, onlyIfDue: true, signal: stopping.signal },
    (pulled) => parentPort?.postMessage({ ...pulled, summary: undefined }),
  );
} finally {
  await store.close();
}
