import { AUDIENCES, type Audience } from '../core/audience.js';
import type { Edition } from '../core/edition.js';
import type { Span } from '../core/time.js';
import { prepared } from './prepared.js';
import type { Session } from './store.js';

const latest = prepared((query, audience: Audience) =>
  query.selectFrom('editions').selectAll().where('audience', '=', audience).orderBy('stamp', 'desc').limit(1),
);

export async function latestEdition(session: Session, audience: Audience): Promise<Edition> {
  const [row] = await latest(session, audience);
  if (row) return { ...row, topicStamps: JSON.parse(row.topicStamps) };
  throw new Error('the store has no edition');
}

export function saveEditions(session: Session, editions: readonly Edition[]): Promise<void> {
  return session.upsert(
    'editions',
    editions.map((edition) => ({ ...edition, topicStamps: JSON.stringify(edition.topicStamps) })),
  );
}

/**
 * Deletes the editions that come before the first one made between `from` and `to`. Each audience's latest edition is
 * kept, however old it is.
 */
export async function dropEditionsOutside(session: Session, [from, to]: Span): Promise<void> {
  for (const audience of AUDIENCES) {
    const own = session.query.selectFrom('editions').select('stamp').where('audience', '=', audience);
    const firstKept = await own
      .where('madeAt', '>=', from)
      .where('madeAt', '<=', to)
      .orderBy('stamp')
      .limit(1)
      .executeTakeFirst();
    const { stamp } = firstKept ?? (await latestEdition(session, audience));
    await session.query.deleteFrom('editions').where('audience', '=', audience).where('stamp', '<', stamp).execute();
  }
}

/** The stamp of the latest edition of either audience. */
export async function latestStamp(session: Session): Promise<number> {
  return Math.max((await latestEdition(session, 'public')).stamp, (await latestEdition(session, 'internal')).stamp);
}
