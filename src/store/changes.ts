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

/**
 * Reads the blocks that overlap a range of the log. The query always takes three values of `audiences`, so a reader of
 * one audience repeats one of its two values.
 */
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

/**
 * Returns, in order, the first `limit` changes after the position `after` and up to `upTo`. The log is stored by kind
 * and audience, so that a reader needn't skip over changes that its filter excludes.
 */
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
  const changes = blocks.flatMap((block) => changesIn(block, after, end));
  // Callers treat a short page as the end of the log. Before the end, a page is short only if retention deleted
  // blocks after `endOfPage` counted them, so the page is read again.
  if (end < upTo && changes.length < limit) return changesBetween(session, filter, after, upTo, limit);
  return changes.sort((a, b) => a.seq - b.seq).slice(0, limit);
}

/** Returns a position up to which the filter finds `limit` changes or somewhat more, or `upTo` if there is none. */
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
  // The first block of each kind and audience may begin before the page, so only its last change is counted.
  const blocks = parts.flatMap((part) => part.map(({ lastSeq, size }, at) => ({ lastSeq, size: at === 0 ? 1 : size })));
  let count = 0;
  for (const { lastSeq, size } of blocks.sort((a, b) => a.lastSeq - b.lastSeq)) {
    count += size;
    if (count >= limit) return lastSeq;
  }
  return upTo;
}

/** Returns the position of the next change, or `head` if there is none. Some positions in the log have no change. */
export async function firstChangeAfter(session: Session, after: number, head: number): Promise<number> {
  return (await changesBetween(session, WHOLE_LOG, after, head, 1))[0]?.seq ?? head;
}

/**
 * Finds how far retention may trim the log. It reads up to `limit` of the oldest changes, and returns the position of
 * the last one before any that was made between `from` and `to`.
 */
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

/**
 * Deletes the blocks that end at or before `seq`. A block that reaches past `seq` stays until a later call. The caller
 * must raise `state.floor`, the position below which the log may not be read.
 */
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
