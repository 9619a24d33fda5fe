import { AUDIENCES } from '../core/audience.js';
import { isEditionDue } from '../core/edition.js';
import { messageOf } from '../core/failure.js';
import { SECOND } from '../core/time.js';
import { publishPending } from '../ingest/editions.js';
import type { Dependencies } from '../jobs/dependencies.js';
import { PieceCache } from '../publish/lists/piece-cache.js';
import { Publisher } from '../publish/publisher.js';
import type { IndexObserver } from '../replica/index/keeper.js';
import type { SavedIndex } from '../replica/index/saved-index.js';
import { Replica } from '../replica/replica.js';
import { answerRollCall } from '../store/roll-call.js';
import { renewAfterRollback } from '../store/rollback.js';
import type { Store } from '../store/store.js';

const POLL_INTERVAL = 50;
/** If the store sends notifications, polling can be slower, because it only has to catch a missed notification. */
const FALLBACK_INTERVAL = 500;

/** Loads a replica of the store, starts the jobs that keep the replica current, and returns its publisher. */
export async function followStore(
  store: Store,
  { clock, log, jobs }: Dependencies,
  cacheDirectory?: string,
  observer?: IndexObserver,
  saved?: SavedIndex,
): Promise<Publisher> {
  const replica = await Replica.load(store, clock, observer && [observer], saved);
  const cache = new PieceCache({ directory: cacheDirectory });
  jobs.onStop(() => void cache.close());
  const publisher = new Publisher(store, replica, {
    cache,
    clock,
    onError: (error) => log.error({ err: error }, 'the stream failed'),
    makeEditions: () => publishPending(store, clock, 'early'),
  });

  async function publishDue(): Promise<void> {
    const { state, editions } = replica.known;
    if (!AUDIENCES.some((audience) => isEditionDue(editions[audience], state.pendingTopics, clock()))) return;
    await publishPending(store, clock);
    await replica.catchUp();
  }

  replica.on('lost', () => {
    store
      .write((session) => renewAfterRollback(session, clock()))
      .catch((error: unknown) => log.error(messageOf(error)));
  });
  await publishDue();
  // A failure is logged by the job that follows the store.
  if (store.listen) jobs.onStop(store.listen(() => void replica.catchUp().catch(() => undefined)));
  jobs.every(store.listen ? FALLBACK_INTERVAL : POLL_INTERVAL, 'following the store', () => replica.catchUp());
  jobs.every(POLL_INTERVAL, 'publishing editions', publishDue);
  await publisher.fetches.load();
  jobs.every(SECOND, "saving profiles' fetches", () => publisher.fetches.save());
  for (const stream of publisher.streams) {
    jobs.every(15 * SECOND, 'keeping streams alive', () => stream.keepAlive());
    jobs.every(SECOND / 2, "checking streams' keys", () => stream.endUnentitled());
  }
  return publisher;
}

/** After a write, a command holds a roll call and waits for the nodes. This node answers once it serves that write. */
export function answerCommands(store: Store, publisher: Publisher, leaseId: string, { log }: Dependencies): void {
  async function answer(rollCall: number): Promise<void> {
    await publisher.showWrites();
    await publisher.replica.tablesBuilt();
    await answerRollCall(store, leaseId, rollCall);
  }
  let answered = 0;
  publisher.replica.on('applied', ({ rollCall }) => {
    if (rollCall === answered) return;
    answered = rollCall;
    answer(rollCall).catch((error: unknown) => log.debug(`A command's roll call went unanswered: ${messageOf(error)}`));
  });
}
