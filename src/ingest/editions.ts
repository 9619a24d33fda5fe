import { AUDIENCES } from '../core/audience.js';
import { allTopicBits, nextEdition } from '../core/edition.js';
import type { Clock } from '../core/time.js';
import { latestEdition, saveEditions } from '../store/editions.js';
import { readState, updateState } from '../store/state.js';
import type { Session, Store } from '../store/store.js';
import type { State } from '../store/tables/state.js';

/** Makes the editions that are due. The caller holds the write lock, and saves the state. */
export async function publishEditions(session: Session, state: State, now: number): Promise<void> {
  for (const audience of AUDIENCES) {
    if (!(state.pendingTopics & allTopicBits(audience))) continue;
    const edition = nextEdition(await latestEdition(session, audience), state.pendingTopics, state.head, now);
    if (!edition) continue;
    await saveEditions(session, [edition]);
    state.pendingTopics &= ~allTopicBits(audience);
    state.editionsVersion++;
  }
}

/** For changes that came too soon after an edition, and that no later write has followed. */
export function publishPending(store: Store, clock: Clock): Promise<void> {
  return store.write(async (session) => {
    const state = await readState(session);
    await publishEditions(session, state, clock());
    await updateState(session, { pendingTopics: state.pendingTopics, editionsVersion: state.editionsVersion });
  });
}
