import { PUBLIC_SERVER_LEASE, refuseIfRestricted } from '../feeds/subscriptions.js';
import type { Ledger } from '../ingest/transaction.js';
import { takeLease } from '../store/leases.js';
import { updateState } from '../store/state.js';

/** Records whether this server is public, and refuses to be while a feed forbids it. Gives what to call on stopping. */
export async function declareMode({ store, clock }: Ledger, isPrivate: boolean): Promise<() => Promise<void>> {
  const giveBack = await takeLease(store, PUBLIC_SERVER_LEASE, clock, async (session) => {
    if (!isPrivate) await refuseIfRestricted(session);
    await updateState(session, { servedPrivately: isPrivate ? 1 : 0 });
    return !isPrivate;
  });
  return giveBack ?? (async () => undefined);
}
