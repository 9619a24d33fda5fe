import { newTag } from './marks.js';
import { renewSerials } from './serials.js';
import { readState, renewEditions, updateState } from './state.js';
import type { Session } from './store.js';

/**
 * Called by the first server to start after all had stopped. In the meantime, the store may have been replaced with an
 * older copy. The zones always get new serials, which costs each secondary only one empty IXFR. `renewAfterRollback`
 * makes every client fetch everything again, so it runs only if the database is known to be a copy.
 */
export async function allowForRollback(session: Session, identity: string, now: number): Promise<void> {
  const { servedFrom } = await readState(session);
  await (servedFrom && servedFrom !== identity ? renewAfterRollback : renewSerials)(session, now);
  await updateState(session, { servedFrom: identity });
}

/** Makes zones and lists look newer than any from the lost history, and has TAXII followers start again. */
export async function renewAfterRollback(session: Session, now: number): Promise<void> {
  await renewEditions(session, now);
  await renewSerials(session, now);
  await updateState(session, { epoch: newTag() });
}
