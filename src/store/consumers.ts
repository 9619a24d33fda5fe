import type { Session } from './store.js';
import type { ConsumerCursor } from './tables/consumers.js';

export function cursorOfConsumer({ query }: Session, name: string): Promise<ConsumerCursor | undefined> {
  return query.selectFrom('consumers').selectAll().where('name', '=', name).executeTakeFirst();
}
