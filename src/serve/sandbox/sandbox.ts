import { setImmediate as nextTurn } from 'node:timers/promises';
import type { PolicyValues } from '../../core/policy.js';
import { THREAT_TYPES } from '../../core/threat.js';
import { DAY, HOUR, MINUTE, SECOND } from '../../core/time.js';
import { countBlocks } from '../../ingest/blocks.js';
import { createIngest } from '../../ingest/ingest.js';
import { importSource } from '../../ingest/sources.js';
import { submit } from '../../ingest/submit.js';
import type { Dependencies } from '../../jobs/dependencies.js';
import { expireEvidence } from '../../jobs/maintenance.js';
import { dropHistory } from '../../jobs/retention.js';
import type { Publisher } from '../../publish/publisher.js';
import { migrate } from '../../store/migrate.js';
import { networksWriter } from '../../store/networks.js';
import { openMemory } from '../../store/sqlite/open.js';
import type { Store } from '../../store/store.js';
import { followStore } from '../follow-store.js';
import { MADE_UP_NETWORKS, madeUpOthers, madeUpReport, TICK } from './made-up.js';

/** Every sandbox gives its change log this same tag, so that a cursor stays valid after a restart. */
const TAG = '5a4db0c5';
/**
 * Each tick has its own range of positions in the change log, so that a threat's position depends only on the clock.
 */
const POSITIONS_PER_TICK = 10_000;
const HISTORY: number = (30 * DAY) / TICK;
const SPARSE: number = (2 * HOUR) / TICK;
/**
 * At start-up, every tick is replayed for this far back. That is how long a stream's subscriber can be away across a
 * restart without missing a threat.
 */
const DENSE: number = (10 * MINUTE) / TICK;

/** The threats of ordinary ticks expire after an hour. Otherwise the sandbox would grow to a million threats. */
const FLEETING: PolicyValues = Object.fromEntries(THREAT_TYPES.map((type) => [`lifetime-${type}`, HOUR]));

/** Starts a second copy of the service, on an in-memory store that gets made-up threats as time passes. */
export async function startSandbox(dependencies: Dependencies): Promise<Publisher> {
  const store = openMemory();
  await playSandbox(store, dependencies);
  return followStore(store, dependencies);
}

/** Fills an empty store with made-up history, and goes on adding to it. */
export async function playSandbox(store: Store, { clock, jobs }: Dependencies): Promise<void> {
  let tick = Math.floor(clock() / TICK) - HISTORY;
  const tickTime = (): number => tick * TICK;
  await migrate(store, { upgrade: false, now: tickTime() });

  await store.write(networksWriter(0, MADE_UP_NETWORKS));
  const lasting = createIngest(store, tickTime);
  const fleeting = createIngest(store, tickTime, FLEETING);

  async function play(): Promise<void> {
    const isSparse = tick % SPARSE === 0;
    const report = madeUpReport(tick, isSparse ? THREAT_TYPES[(tick / SPARSE) % THREAT_TYPES.length] : undefined);
    await (isSparse ? lasting : fleeting).transactions.run(async (transaction) => {
      transaction.tag = TAG;
      transaction.state.head = Math.max(transaction.state.head, tick * POSITIONS_PER_TICK);
      // A link between a domain and an address outlives its threat by a month, so only one tick in 20 gets any.
      const addresses = tick % 20 === 0 ? report.addresses : [];
      const source = await importSource(transaction, 'sandbox');
      const others = isSparse || tick % 4 === 0 ? madeUpOthers(tick, report, isSparse ? tick / SPARSE : undefined) : [];
      await submit(transaction, source, [{ ...report, addresses }, ...others]);
      await countBlocks(transaction, source, [
        { domain: report.subject, count: 1 + ((tick * 7) % 23), seenAt: transaction.now },
      ]);
    });
  }

  async function catchUp(): Promise<void> {
    const now = Math.floor(clock() / TICK);
    while (tick < now) {
      const nextSparse = (Math.floor(tick / SPARSE) + 1) * SPARSE;
      tick = Math.min(nextSparse, Math.max(tick + 1, now - DENSE));
      await play();
      await nextTurn();
    }
    await expireEvidence(lasting);
  }

  await catchUp();
  jobs.every(SECOND / 2, 'the sandbox', catchUp);
  jobs.every(HOUR, "the sandbox's retention", (signal) => dropHistory(lasting, signal, DAY, DAY));
}
