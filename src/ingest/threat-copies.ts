import { EVENT_SPAN } from '../core/shared-ids.js';
import { appendAdditions } from '../store/changes.js';
import { touchEvents } from '../store/misp-events.js';
import { addToActive } from '../store/state.js';
import type { Threat } from '../store/tables/threats.js';
import { changeOf, DATE_ADDED_STEP, nextDateAdded } from './threat-writer.js';
import type { Transaction } from './transaction.js';

/**
 * Lists more values by copying `model`, a threat that this transaction has just added. The values' subjects have
 * consecutive ids from `firstSubjectId` on. Adding the model has already marked the affected lists as changed.
 */
export async function listCopies(
  transaction: Transaction,
  model: Threat,
  firstSubjectId: number,
  values: readonly string[],
): Promise<void> {
  const { session, state, tallies, now } = transaction;
  const { kind, type, audiences } = model;
  const first: Threat = {
    ...model,
    id: state.head + 1,
    subjectId: firstSubjectId,
    dateAdded: nextDateAdded(transaction),
  };
  state.head += values.length;
  state.lastDateAdded += DATE_ADDED_STEP * (values.length - 1);
  tallies.add(audiences, `${kind}:${type}`, now, values.length);
  addToActive(state, [model], values.length);
  await session.insertSeries('threats', first, { id: 1, subjectId: 1, dateAdded: DATE_ADDED_STEP }, { value: values });
  await appendAdditions(session, changeOf(first, 'added', first.id, now), values);
  const ids = [state.head];
  for (let id = first.id; id < state.head; id += EVENT_SPAN) ids.push(id);
  await touchEvents(
    session,
    ids.map((id) => ({ id, kind, audiences })),
    now,
  );
}
