import { SECOND } from '../core/time.js';

/** A resolver logs a query and its block on separate lines, in either order, within this time. */
const WITHIN: number = 3 * SECOND;
/** Only this many of a name's latest waiting lines are searched for a new line's partner. */
const LOOKED_AT = 50;

/** One half of a pair: a query for a listed name that waits for its block, or a block that waits for its query. */
export interface Half {
  name: string;
  domain: string;
  client: string;
  time: number;
  /** Whether the line is from before the name was listed. */
  isEarlier: boolean;
}

type Waiting = Map<string, (Half & { since: number })[]>;
export type Unpaired = Record<'queries' | 'blocks', Half[]>;

/** Tells which queries for listed names were not blocked. */
export class Pairing {
  private readonly waiting: Record<keyof Unpaired, Waiting> = { queries: new Map(), blocks: new Map() };

  constructor(
    private readonly monotonic: () => number,
    saved: Unpaired | undefined,
  ) {
    for (const kind of ['queries', 'blocks'] as const) for (const half of saved?.[kind] ?? []) this.wait(kind, half);
  }

  query(query: Half): void {
    if (!this.take('blocks', query)) this.wait('queries', query);
  }

  /**
   * Pairs a block with its query, and returns the client. The query may name the client when the block's line doesn't.
   */
  block(block: Half): string {
    const query = this.take('queries', block);
    if (!query) this.wait('blocks', block);
    return block.client || (query?.client ?? '');
  }

  /** The queries that have waited long enough or, when the log has `ended`, all of them. */
  takeUnblocked(ended: boolean): Half[] {
    const before = ended ? Number.POSITIVE_INFINITY : this.monotonic() - WITHIN;
    takeOlder(this.waiting.blocks, before);
    return takeOlder(this.waiting.queries, before);
  }

  /** The lines that are still waiting. They must be saved with the checkpoints, because they won't be read again. */
  get unpaired(): Unpaired {
    return { queries: [...this.waiting.queries.values()].flat(), blocks: [...this.waiting.blocks.values()].flat() };
  }

  private wait(kind: keyof Unpaired, half: Half): void {
    const entry = { ...half, since: this.monotonic() };
    if (!this.waiting[kind].get(half.name)?.push(entry)) this.waiting[kind].set(half.name, [entry]);
  }

  private take(kind: keyof Unpaired, { name, client, time }: Half): Half | undefined {
    const halves = this.waiting[kind].get(name) ?? [];
    const from = Math.max(0, halves.length - LOOKED_AT);
    const at = halves
      .slice(from)
      .findLastIndex(
        (other) => (other.client === client || !other.client || !client) && Math.abs(other.time - time) <= 2 * WITHIN,
      );
    return at < 0 ? undefined : halves.splice(from + at, 1)[0];
  }
}

function takeOlder(waiting: Waiting, before: number): Half[] {
  return [...waiting].flatMap(([name, halves]) => {
    const older = halves.splice(0, halves.findLastIndex(({ since }) => since < before) + 1);
    if (halves.length === 0) waiting.delete(name);
    return older;
  });
}
