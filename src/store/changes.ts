import { type Audience, type Audiences, BOTH } from '../core/audience.js';
import type { KindName } from '../core/kinds/names.js';
import { KIND_NAMES } from '../core/kinds/names.js';

import type { Span } from '../core/time.js';
import { BLOCK_SPAN, blocksOf, blocksOfAdditions, changesIn } from './change-blocks.js';
import { prepared } from './prepared.js';
import { readState } from './state.js';
import type { Session } from './store.js';
import type { Change, ChangeBlock } from './tables/threats.js';
import { rowsFor } from './threats.js';

const EVERY: readonly Audiences[] = [1, 2, BOTH];

/** Which changes to read. With no audience, the changes of both audiences are read. */
export interface LogFilter {
  kinds: readonly KindName[];
  audience?: Audience;
}

export const WHOLE_LOG: LogFilter = { kinds: KIND_NAMES };

type Stretch = [after: number, upTo: number, lastEnd: number];

/** The blocks that overlap a stretch of the log. A reader of one audience gives one of its two values twice. */
const blocksOverlapping = prepared<[...Stretch, Audiences, Audiences, Audiences, ...KindName[]], ChangeBlock>(
  (query, after, upTo, lastEnd, first, second, third, ...kinds) =>
    query
      .selectFrom('changeBlocks')
      .selectAll()
      .where('kind', 'in', kinds)
      .where('audiences', 'in', [first, second, third])
      .where('lastSeq', '>', after)
      .where('lastSeq', '<', lastEnd)
      .where('firstSeq', '<=', upTo),
);

const sizesBetween = prepared(
  (query, kind: KindName, audiences: Audiences, after: number, upTo: number, limit: number) =>
    query
      .selectFrom('changeBlocks')
      .select(['lastSeq', 'size'])
      .where('kind', '=', kind)
      .where('audiences', '=', audiences)
      .where('lastSeq', '>', after)
      .where('lastSeq', '<=', upTo)
      .orderBy('lastSeq')
      .limit(limit),
);

export function appendChanges(session: Session, changes: readonly Change[]): Promise<void> {
  return session.insert('changeBlocks', blocksOf(changes));
}

export function appendAdditions(session: Session, first: Change, values: readonly string[]): Promise<void> {
  return session.insert('changeBlocks', blocksOfAdditions(first, values));
}

/** The log is stored by kind and audience, so that no reader has to pass over changes that are not for that reader. */
export async function changesBetween(
  session: Session,
  filter: LogFilter,
  after: number,
  upTo: number,
  limit: number,
): Promise<Change[]> {
  const end = upTo - after <= limit ? upTo : await endOfPage(session, filter, after, upTo, limit);
  const [first = BOTH, second = BOTH, third = BOTH] = filter.audience ? rowsFor(filter.audience) : EVERY;
  const blocks = await blocksOverlapping(session, after, end, end + BLOCK_SPAN, first, second, third, ...filter.kinds);
  return blocks
    .flatMap((block) => changesIn(block, after, end))
    .sort((a, b) => a.seq - b.seq)
    .slice(0, limit);
}

/** A place in the log up to which the filter finds at least `limit` changes, and not very many more. */
async function endOfPage(
  session: Session,
  { kinds, audience }: LogFilter,
  after: number,
  upTo: number,
  limit: number,
): Promise<number> {
  const parts = await Promise.all(
    kinds.flatMap((kind) =>
      (audience ? rowsFor(audience) : EVERY).map((own) => sizesBetween(session, kind, own, after, upTo, limit)),
    ),
  );
  // The first block of each part may begin before the page, so only its last change is certain to be on the page.
  const blocks = parts.flatMap((part) => part.map(({ lastSeq, size }, at) => ({ lastSeq, size: at === 0 ? 1 : size })));
  let count = 0;
  for (const { lastSeq, size } of blocks.sort((a, b) => a.lastSeq - b.lastSeq)) {
    count += size;
    if (count >= limit) return lastSeq;
  }
  return upTo;
}

/** The log has gaps. Gives `head` if there is no change up to the head. */
export async function firstChangeAfter(session: Session, after: number, head: number): Promise<number> {
  return (await changesBetween(session, WHOLE_LOG, after, head, 1))[0]?.seq ?? head;
}

/** The last of the oldest changes that were made outside a span of time, looking at no more than `limit`. */
export async function lastChangeOutside(
  session: Session,
  [from, to]: Span,
  limit: number,
): Promise<number | undefined> {
  const { floor, head } = await readState(session);
  const page = await changesBetween(session, WHOLE_LOG, floor, head, limit);
  const kept = page.findIndex(({ at }) => at >= from && at <= to);
  return page[(kept < 0 ? page.length : kept) - 1]?.seq;
}

/** A block that reaches past `seq` stays until a later call. The caller moves the log's floor, below which nobody reads. */
export async function dropChangesUpTo({ query }: Session, seq: number): Promise<void> {
  await query
    .deleteFrom('changeBlocks')
    .where('kind', 'in', KIND_NAMES)
    .where('audiences', 'in', EVERY)
    .where('lastSeq', '<=', seq)
    .execute();
}

export async function domainsRetractedAfter({ query }: Session, seq: number): Promise<Change[]> {
  const blocks = await query
    .selectFrom('changeBlocks')
    .selectAll()
    .where('kind', '=', 'domain')
    .where('audiences', 'in', EVERY)
    .where('lastSeq', '>', seq)
    .where('columns', 'like', '%"retracted"%')
    .execute();
  return blocks.flatMap((block) => changesIn(block, seq, block.lastSeq)).filter(({ status }) => status === 'retracted');
}
