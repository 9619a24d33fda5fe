import type { PolicyValues } from '../core/policy.js';
import { hasUnsetAudiences, makeUnsetAudiencesPublic, staleCursorsOfUnsetAudiences } from '../store/accounts.js';
import { hasInternalEvidence } from '../store/sources.js';
import { readState, renewEditions, updateState } from '../store/state.js';
import type { Store } from '../store/store.js';

export interface Mode {
  isPrivate: boolean;
  url: string;
  pinnedPolicy: PolicyValues;
}

/** Records how this server runs, for commands and other nodes to follow. */
export function declareMode(store: Store, { isPrivate, url, pinnedPolicy }: Mode, now: number): Promise<void> {
  const servedPrivately = isPrivate ? 1 : 0;
  return store.write(async (session) => {
    // The default audience of accounts changes with the mode.
    if ((await readState(session)).servedPrivately !== servedPrivately)
      await staleCursorsOfUnsetAudiences(session, await renewEditions(session, now));
    await updateState(session, { servedPrivately, servedAt: url, pinnedPolicy: JSON.stringify(pinnedPolicy) });
  });
}

/** For a public server: whoever can sign up there must not come to see internal evidence if it is later made private. */
export async function fixUnsetAudiences(store: Store): Promise<void> {
  if ((await hasUnsetAudiences(store)) && (await hasInternalEvidence(store)))
    await store.write(makeUnsetAudiencesPublic);
}
