// The stored form of the change log. Neighbouring changes of one transaction share a row, called a block, and a field
// that is the same in all of them is written once. A row for each change would take a third of the store's disk space
// and of an import's time.
import { batchesBySize, batchesOf, groupBy } from '../core/collections.js';
import type { Change, ChangeBlock } from './tables/threats.js';

/**
 * A block's changes lie within this many positions in the log. Lowering the number would make readers miss stored
 * blocks.
 */
export const BLOCK_SPAN = 1024;

/** Reading one change means parsing its whole block, so a block holds about this many characters at most. */
const MOST_TEXT = 64_000;

type Cell = string | number | null;

/** A column is a single value if all of a block's changes have that value, and otherwise an array of values. */
type Column = Cell | Cell[];

function columnOf(changes: readonly Change[], cellOf: (change: Change, index: number) => Cell): Column {
  const cells = changes.map(cellOf);
  const first = cells[0] as Cell;
  return cells.every((cell) => cell === first) ? first : cells;
}

/**
 * Packs changes into a block. Positions and times are stored as differences, which are mostly equal throughout a block.
 * If `values` is given, `changes` has one change, and the block has a copy of it for each value, at consecutive
 * positions.
 */
function blockOf(changes: readonly Change[], values?: string[]): ChangeBlock {
  const { kind, audiences, at, seq: firstSeq } = changes[0] as Change;
  const columns = [
    columnOf(changes, ({ seq }, index) => seq - (changes[index - 1]?.seq ?? firstSeq - 1)),
    columnOf(changes, ({ seq, id }) => seq - id),
    columnOf(changes, ({ listedAt }) => at - listedAt),
    columnOf(changes, ({ listedAt, firstSeen }) => listedAt - firstSeen),
    columnOf(changes, ({ action }) => action),
    values ?? columnOf(changes, ({ value }) => value),
    columnOf(changes, ({ type }) => type),
    columnOf(changes, ({ confidence }) => confidence),
    columnOf(changes, ({ confidenceBefore }) => confidenceBefore),
    columnOf(changes, ({ blockedBy }) => blockedBy),
    columnOf(changes, ({ status }) => status),
    columnOf(changes, ({ basis }) => basis),
    columnOf(changes, ({ proviso }) => proviso),
  ];
  const size = (values ?? changes).length;
  const lastSeq = values ? firstSeq + size - 1 : (changes.at(-1) as Change).seq;
  return { kind, audiences, lastSeq, size, firstSeq, at, columns: JSON.stringify(columns) };
}

function textSizeOf({ value, basis }: Change): number {
  return value.length + basis.length;
}

/** The changes must be in the order of the log. */
export function blocksOf(changes: readonly Change[]): ChangeBlock[] {
  const blocks: ChangeBlock[] = [];
  for (const ofKind of groupBy(changes, ({ kind }) => kind).values()) {
    for (const own of groupBy(ofKind, ({ audiences }) => audiences).values()) {
      for (let start = 0, end = 1; start < own.length; end++) {
        const [first, next] = [own[start] as Change, own[end]];
        if (next?.at === first.at && next.seq - first.seq < BLOCK_SPAN) continue;
        for (const batch of batchesBySize(own.slice(start, end), textSizeOf, MOST_TEXT)) blocks.push(blockOf(batch));
        start = end;
      }
    }
  }
  return blocks;
}

/** The blocks for threats that were added one after another, and that differ from `first` only in their values. */
export function blocksOfAdditions(first: Change, values: readonly string[]): ChangeBlock[] {
  const batches = [...batchesOf(values, BLOCK_SPAN)].flatMap((batch) =>
    batchesBySize(batch, ({ length }) => length, MOST_TEXT),
  );
  let { seq } = first;
  return batches.map((batch) => {
    const block = blockOf([{ ...first, seq, id: seq }], batch);
    seq += batch.length;
    return block;
  });
}

function cellAt<Value extends Cell>(column: Column | undefined, index: number): Value {
  return (Array.isArray(column) ? column[index] : column) as Value;
}

/** Unpacks those of a block's changes whose positions in the log are above `after` and no higher than `upTo`. */
export function changesIn(block: ChangeBlock, after: number, upTo: number): Change[] {
  const { kind, audiences, at } = block;
  const [
    steps,
    idGaps,
    listedAges,
    seenAges,
    actions,
    values,
    types,
    confidences,
    confidencesBefore,
    blocked,
    statuses,
    bases,
    provisos,
  ]: Column[] = JSON.parse(block.columns);
  const changes: Change[] = [];
  for (let index = 0, seq = block.firstSeq - 1; index < block.size; index++) {
    seq += cellAt<number>(steps, index);
    if (seq <= after || seq > upTo) continue;
    const listedAt = at - cellAt<number>(listedAges, index);
    changes.push({
      kind,
      proviso: cellAt(provisos, index),
      audiences,
      seq,
      action: cellAt(actions, index),
      at,
      confidenceBefore: cellAt(confidencesBefore, index),
      id: seq - cellAt<number>(idGaps, index),
      value: cellAt(values, index),
      type: cellAt(types, index),
      confidence: cellAt(confidences, index),
      listedAt,
      firstSeen: listedAt - cellAt<number>(seenAges, index),
      blockedBy: cellAt(blocked, index),
      status: cellAt(statuses, index),
      basis: cellAt(bases, index),
    });
  }
  return changes;
}
