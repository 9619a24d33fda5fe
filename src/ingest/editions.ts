import { AUDIENCES } from '../core/audience.js';
import { allTopicBits, isEditionDue, nextEdition } from '../core/edition.js';
import type { Clock } from '../core/time.js';
import { latestEdition, saveEditions } from '../store/editions.js';
import { readState, updateState } from '../store/state.js';
import type { Session, Store } from '../store/store.js';
import type { State } from '../store/tables/state.js';

/** `due` makes at most one edition a second. `early` makes an edition at once if any change is waiting. */
type EditionTiming = 'due' | 'early';

/**
 * Makes a new edition for each audience whose lists have changed. The caller holds the write lock and saves `state`.
 */
export async function publishEditions(
  session: Session,
  state: State,
  now: number,
  timing: EditionTiming = 'due',
): Promise<void> {
  for (const audience of AUDIENCES) {
    if (!(state.pendingTopics & allTopicBits(audience))) continue;
    const last = await latestEdition(session, audience);
    if (timing === 'due' && !isEditionDue(last, state.pendingTopics, now)) continue;
    await saveEditions(session, [nextEdition(last, state, now)]);
    state.pendingTopics &= ~allTopicBits(audience);
    state.editionsVersion++;
  }
}

/** Publishes changes that came too soon after the last edition, in case no later write comes to publish them. */
export function publishPending(store: Store, clock: Clock, timing: EditionTiming = 'due'): Promise<void> {
  return store.write(async (session) => {
    const state = await readState(session);
    await publishEditions(session, state, clock(), timing);
    await updateState(session, { pendingTopics: state.pendingTopics, editionsVersion: state.editionsVersion });
  });
}
