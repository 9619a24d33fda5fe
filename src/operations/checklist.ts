import type { Checklist } from '../contract/checklist.js';
import { resolverEndpointsIn } from '../core/resolving.js';
import { hasConnectedSite, hasPulledFeed } from '../store/checklist.js';
import { readState } from '../store/state.js';
import type { Session } from '../store/store.js';

/** Gives null once every step has been done, or the operator has hidden the checklist. */
export async function openChecklist(session: Session): Promise<Checklist | null> {
  const state = await readState(session);
  if (state.isChecklistOver) return null;
  const [feeds, blocked] = [await hasPulledFeed(session), state.hasBlocked === 1];
  if (feeds && blocked) return null;
  const address = resolverEndpointsIn(state)?.plain ?? null;
  // A block proves that a resolver was connected, even if its sensor has been revoked since.
  const resolver = blocked || address !== null || (await hasConnectedSite(session));
  return { feeds, resolver, blocked, resolver_address: address };
}
