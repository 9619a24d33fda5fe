import { type Audience, type Audiences, BIT_OF, BOTH } from '../core/audience.js';
import type { Span } from '../core/time.js';
import { prepared } from './prepared.js';
import type { Session } from './store.js';
import type { Change } from './tables/threats.js';

const EVERY: readonly Audiences[] = [1, 2, BOTH];

const rowsBetween = prepared<[audiences: Audiences, after: number, upTo: number, limit: number], Change>(
  (query, audiences, after, upTo, limit) =>
    query
      .selectFrom('changes')
      .selectAll()
      .where('audiences', '=', audiences)
      .where('seq', '>', after)
      .where('seq', '<=', upTo)
      .orderBy('seq')
      .limit(limit),
);

/** The log is stored by audience, so that a public reader never has to pass over internal rows. */
async function merged(
  session: Session,
  parts: readonly Audiences[],
  after: number,
  upTo: number,
  limit: number,
): Promise<Change[]> {
  const pages = await Promise.all(parts.map((audiences) => rowsBetween(session, audiences, after, upTo, limit)));
  return pages
    .flat()
    .sort((a, b) => a.seq - b.seq)
    .slice(0, limit);
}

export function changesBetween(
  session: Session,
  audience: Audience,
  after: number,
  upTo: number,
  limit: number,
): Promise<Change[]> {
  return merged(session, [BIT_OF[audience], BOTH], after, upTo, limit);
}

/** The changes of both audiences together. */
export function allChangesBetween(session: Session, after: number, upTo: number, limit: number): Promise<Change[]> {
  return merged(session, EVERY, after, upTo, limit);
}

/** The log has gaps. Gives `head` if there is no change up to it. */
export async function firstChangeAfter(session: Session, after: number, head: number): Promise<number> {
  return (await merged(session, EVERY, after, head, 1))[0]?.seq ?? head;
}

/** The last of the oldest changes that were made outside a span of time, looking at no more than `limit`. */
export async function lastChangeOutside(
  session: Session,
  [from, to]: Span,
  limit: number,
): Promise<number | undefined> {
  const isKept = ({ at }: Change): boolean => at >= from && at <= to;
  const [first] = await merged(session, EVERY, 0, Number.MAX_SAFE_INTEGER, 1);
  if (!first || isKept(first)) return undefined;
  const page = await merged(session, EVERY, 0, Number.MAX_SAFE_INTEGER, limit);
  const kept = page.findIndex(isKept);
  return page.at(kept < 0 ? -1 : kept - 1)?.seq;
}

export async function dropChangesUpTo({ query }: Session, seq: number): Promise<void> {
  await query.deleteFrom('changes').where('audiences', 'in', EVERY).where('seq', '<=', seq).execute();
}
