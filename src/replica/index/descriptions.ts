import { readBasis } from '../../core/basis.js';
import type { Context } from '../../core/context.js';

const MOST_BASES = 30_000;
const MOST_IN_ALL = 2 ** 16;
const LONGEST_BASIS = 150;
const LONGEST_LABELS = 1000;

export type Labels = Pick<Context, 'families' | 'tags'>;

/** The parts of a threat's basis that the index keeps. A field that is missing here must be read from the store. */
export interface Description {
  basis?: string;
  /** The families and tags from all the threat's sources, including sources that may not be shown. */
  labels?: Labels;
}

const NO_LABELS: Labels = { families: [], tags: [] };

/**
 * Most threats share their basis, or at least their families and tags, with thousands of others. So each distinct
 * description is kept once, and a threat stores only its number.
 */
export class Descriptions {
  /** The description with the number 0 is empty, and is used for every basis that didn't fit. */
  readonly all: Description[] = [{}];
  private readonly numbers = new Map<string, number>();
  private bases: number = 0;
  private last = { basis: '', number: 0 };

  numberOf(basis: string): number {
    if (basis !== this.last.basis) this.last = { basis, number: this.numbers.get(basis) ?? this.describe(basis) };
    return this.last.number;
  }

  private describe(basis: string): number {
    const contexts = basis.includes('"context"') ? readBasis(basis).flatMap(({ context }) => context ?? []) : undefined;
    const labels = contexts
      ? { families: contexts.flatMap(({ families }) => families), tags: contexts.flatMap(({ tags }) => tags) }
      : NO_LABELS;
    if (basis.length <= LONGEST_BASIS && !basis.includes('http') && this.bases < MOST_BASES) {
      this.bases++;
      // The text is copied, because V8 would otherwise keep the whole string that it was sliced from.
      const own = Buffer.from(basis).toString();
      return this.add(own, { basis: own, labels });
    }
    const key = JSON.stringify(labels);
    return this.numbers.get(key) ?? (key.length <= LONGEST_LABELS ? this.add(key, { labels }) : 0);
  }

  private add(key: string, description: Description): number {
    if (this.all.length === MOST_IN_ALL) return 0;
    this.numbers.set(key, this.all.length);
    return this.all.push(description) - 1;
  }
}
