import { randomBytes } from 'node:crypto';
import { SECOND } from '../core/time.js';
import { prepared } from './prepared.js';
import type { Session } from './store.js';
import type { State } from './tables.js';

export function newEpoch(): string {
  return randomBytes(4).toString('hex');
}

export async function createState({ query }: Session, now: number): Promise<void> {
  // A second back, so that the first change is an edition of its own at once.
  const stamp = Math.floor(now / SECOND) - 1;
  const state = {
    id: 1,
    epoch: newEpoch(),
    stamp,
    priorStamp: stamp,
    listStamp: stamp,
    priorListStamp: stamp,
    cookieKey: randomBytes(32).toString('hex'),
  };
  await query
    .insertInto('state')
    .values(state as State)
    .execute();
}

const states = prepared((query) => query.selectFrom('state').selectAll());

export async function readState(session: Session): Promise<State> {
  const [state] = await states(session);
  if (state) return state;
  throw new Error('the store has no state');
}

export async function updateState({ query }: Session, changes: Partial<State>): Promise<void> {
  await query.updateTable('state').set(changes).execute();
}

export async function bumpAccessVersion({ query }: Session): Promise<void> {
  await query
    .updateTable('state')
    .set((state) => ({ accessVersion: state('accessVersion', '+', 1) }))
    .execute();
}
