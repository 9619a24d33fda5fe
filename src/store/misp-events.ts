import { sql } from 'kysely';
import { AUDIENCES, isFor } from '../core/audience.js';
import { distinct, groupBy } from '../core/collections.js';
import { EVENT_SPAN, eventOf } from '../core/shared-ids.js';
import { SECOND } from '../core/time.js';
import { ofKinds } from './like.js';
import type { Session } from './store.js';
import type { MispEvent } from './tables/sharing.js';
import type { Threat } from './tables/threats.js';
import { rowsFor } from './threats.js';

type EventKey = Pick<MispEvent, 'kind' | 'audience' | 'number'>;

type EventMember = Pick<Threat, 'id' | 'kind' | 'audiences'>;

function eventsOf(threats: readonly EventMember[]): EventKey[] {
  return [...groupBy(threats, ({ kind }) => kind)].flatMap(([kind, ofKind]) =>
    AUDIENCES.flatMap((audience) => {
      const own = ofKind.filter(({ audiences }) => isFor(audiences, audience));
      return distinct(own.map(({ id }) => eventOf(id))).map((number) => ({ kind, audience, number }));
    }),
  );
}

/** Raises the timestamps of the MISP events that contain these threats, and creates any event that is missing. */
export async function touchEvents({ query }: Session, threats: readonly EventMember[], now: number): Promise<void> {
  if (threats.length === 0) return;
  const timestamp = Math.floor(now / SECOND);
  const before = sql.ref('mispEvents.timestamp');
  const risen = sql<number>`case when excluded.timestamp > ${before} then excluded.timestamp else ${before} + 1 end`;
  await query
    .insertInto('mispEvents')
    .values(eventsOf(threats).map((event) => ({ ...event, createdAt: now, timestamp })))
    .onConflict((conflict) => conflict.columns(['kind', 'audience', 'number']).doUpdateSet({ timestamp: risen }))
    .execute();
}

/** Call this after deleting threats. It deletes the MISP events that have no threat left. */
export async function dropEmptyEvents(session: Session, deleted: readonly Threat[]): Promise<void> {
  for (const event of eventsOf(deleted)) {
    if (await threatsIn(session, event).select('id').limit(1).executeTakeFirst()) continue;
    await session.query
      .deleteFrom('mispEvents')
      .where((row) => row.and(event))
      .execute();
  }
}

export function eventsFrom(
  { query }: Session,
  { kind, audience, number }: EventKey,
  limit: number,
): Promise<MispEvent[]> {
  const events = query
    .selectFrom('mispEvents')
    .selectAll()
    .where((row) => row.and({ kind, audience }));
  return events.where('number', '>=', number).orderBy('number').limit(limit).execute();
}

export function threatsOfEvent(session: Session, event: MispEvent): Promise<Threat[]> {
  return threatsIn(session, event).selectAll().orderBy('id').execute();
}

function threatsIn({ query }: Session, { kind, audience, number }: EventKey) {
  return query
    .selectFrom('threats')
    .where('id', '>=', number * EVENT_SPAN)
    .where('id', '<', (number + 1) * EVENT_SPAN)
    .where('audiences', 'in', rowsFor(audience))
    .where(ofKinds([kind]));
}
