import { readState } from './state.js';
import type { Session } from './store.js';

/**
 * Caches a costly read for each store. The read is repeated only after a restore, or when `field` changes in the
 * store's state.
 */
export function cachedByVersion<Value>(
  field: 'campaignsVersion' | 'watchesVersion',
  read: (session: Session) => Promise<Value>,
): (session: Session) => Promise<Value> {
  // The key is `session.unfiled`, because all sessions of one store share that object.
  const cache = new WeakMap<Session['unfiled'], { version: string; value: Value }>();
  return async (session) => {
    const state = await readState(session);
    const version = `${state.epoch} ${state[field]}`;
    const last = cache.get(session.unfiled);
    if (last?.version === version) return last.value;
    const value = await read(session);
    cache.set(session.unfiled, { version, value });
    return value;
  };
}
