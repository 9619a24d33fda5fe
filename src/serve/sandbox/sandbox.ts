import { setImmediate as nextTurn } from 'node:timers/promises';
import { DEFAULT_POLICY, type Policy } from '../../core/policy.js';
import { perType, THREAT_TYPES } from '../../core/threat.js';
import { DAY, HOUR, MINUTE, SECOND } from '../../core/time.js';
import { countBlocks } from '../../ingest/blocks.js';
import { Ledger } from '../../ingest/transaction.js';
import { importSource } from '../../ingest/sources.js';
import { submit } from '../../ingest/submit.js';
import { dropHistory, expireEvidence } from '../../jobs/retention.js';
import { migrate } from '../../store/migrate.js';
import { openMemory } from '../../store/sqlite/open.js';
import { updateState } from '../../store/state.js';
import type { Store } from '../../store/store.js';
import type { Views } from '../../publish/views.js';
import { madeUpReport, TICK } from './made-up.js';
import { type Surroundings, watchStore } from '../../service/watch.js';

/** Every sandbox is the same log, so that a cursor outlives a restart. */
const EPOCH = '5a4db0c5';
/** Each tick has its own stretch of the log, so that its threat's position depends on the clock alone. */
const POSITIONS_PER_TICK = 10_000;
const HISTORY: number = (30 * DAY) / TICK;
const SPARSE: number = (2 * HOUR) / TICK;
/** How far back every tick is played, and so how long a subscriber can be away across a restart. */
const DENSE: number = (10 * MINUTE) / TICK;

/** The frequent threats last an hour, or the sandbox would grow to a million. */
const FLEETING: Policy = { ...DEFAULT_POLICY, lifetime: { ...DEFAULT_POLICY.lifetime, ...perType(() => HOUR) } };

/** The same service a second time, on a store in memory that is fed by the clock. */
export async function startSandbox(surroundings: Surroundings): Promise<Views> {
  const store = openMemory();
  await playSandbox(store, surroundings);
  return watchStore(store, DEFAULT_POLICY, surroundings);
}

/** Fills an empty store with made-up history, and goes on adding to it. */
export async function playSandbox(store: Store, { clock, chores }: Surroundings): Promise<void> {
  let tick = Math.floor(clock() / TICK) - HISTORY;
  const tickTime = (): number => tick * TICK;
  await migrate(store, { upgrade: false, now: tickTime() });
  await store.write((session) => updateState(session, { epoch: EPOCH }));
  const lasting = new Ledger(store, DEFAULT_POLICY, tickTime);
  const fleeting = new Ledger(store, FLEETING, tickTime);

  async function play(): Promise<void> {
    const isSparse = tick % SPARSE === 0;
    const report = madeUpReport(tick, isSparse ? THREAT_TYPES[(tick / SPARSE) % THREAT_TYPES.length] : undefined);
    await (isSparse ? lasting : fleeting).write(async (step) => {
      step.state.head = Math.max(step.state.head, tick * POSITIONS_PER_TICK);
      // Links outlive their threats by a month, so few of the frequent ones get any.
      const addresses = tick % 20 === 0 ? report.addresses : [];
      const source = await importSource(step, 'sandbox');
      await submit(step, source, [{ ...report, addresses }]);
      await countBlocks(step, source.id, [{ domain: report.subject, count: 1 + ((tick * 7) % 23), seenAt: step.now }]);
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
  chores.every(SECOND / 2, 'the sandbox', catchUp);
  chores.every(HOUR, "the sandbox's retention", (signal) => dropHistory(lasting, DAY, signal));
}
