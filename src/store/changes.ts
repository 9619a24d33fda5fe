import { type Audience, type Audiences, BOTH } from '../core/audience.js';
import type { KindName } from '../core/kinds/names.js';
import { KIND_NAMES } from '../core/kinds/names.js';
import type { Span } from '../core/time.js';
import { prepared } from './prepared.js';
import type { Session } from './store.js';
import type { Change } from './tables/threats.js';
import { rowsFor } from './threats.js';

const EVERY: readonly Audiences[] = [1, 2, BOTH];

const rowsBetween = prepared<
  [kind: KindName, audiences: Audiences, after: number, upTo: number, limit: number],
  Change
>((query, kind, audiences, after, upTo, limit) =>
  query
    .selectFrom('changes')
    .selectAll()
    .where('kind', '=', kind)
    .where('audiences', '=', audiences)
    .where('seq', '>', after)
    .where('seq', '<=', upTo)
    .orderBy('seq')
    .limit(limit),
);

/** Which rows of the log to read. With no audience, it is the rows of both. */
export interface LogFilter {
  kinds: readonly KindName[];
  audience?: Audience;
}

const WHOLE_LOG: LogFilter = { kinds: KIND_NAMES };

/** The log is stored by kind and audience, so that no reader has to pass over rows that are not for it. */
export async function changesBetween(
  session: Session,
  { kinds, audience }: LogFilter,
  after: number,
  upTo: number,
  limit: number,
): Promise<Change[]> {
  const parts = audience ? rowsFor(audience) : EVERY;
  const pages = await Promise.all(
    kinds.flatMap((kind) => parts.map((audiences) => rowsBetween(session, kind, audiences, after, upTo, limit))),
  );
  return pages
    .flat()
    .sort((a, b) => a.seq - b.seq)
    .slice(0, limit);
}

/** The log has gaps. Gives `head` if there is no change up to it. */
export async function firstChangeAfter(session: Session, after: number, head: number): Promise<number> {
  return (await changesBetween(session, WHOLE_LOG, after, head, 1))[0]?.seq ?? head;
}

/** The last of the oldest changes that were made outside a span of time, looking at no more than `limit`. */
export async function lastChangeOutside(
  session: Session,
  [from, to]: Span,
  limit: number,
): Promise<number | undefined> {
  const isKept = ({ at }: Change): boolean => at >= from && at <= to;
  const [first] = await changesBetween(session, WHOLE_LOG, 0, Number.MAX_SAFE_INTEGER, 1);
  if (!first || isKept(first)) return undefined;
  const page = await changesBetween(session, WHOLE_LOG, 0, Number.MAX_SAFE_INTEGER, limit);
  const kept = page.findIndex(isKept);
  return page.at(kept < 0 ? -1 : kept - 1)?.seq;
}

export async function dropChangesUpTo({ query }: Session, seq: number): Promise<void> {
  await query
    .deleteFrom('changes')
    .where('kind', 'in', KIND_NAMES)
    .where('audiences', 'in', EVERY)
    .where('seq', '<=', seq)
    .execute();
}

export function domainsRetractedAfter({ query }: Session, seq: number): Promise<Pick<Change, 'value' | 'audiences'>[]> {
  const later = query
    .selectFrom('changes')
    .select(['value', 'audiences'])
    .where('kind', '=', 'domain')
    .where('audiences', 'in', EVERY)
    .where('seq', '>', seq);
  return later.where('status', '=', 'retracted').execute();
}
