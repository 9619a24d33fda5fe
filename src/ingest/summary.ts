import { isAddress } from '../core/address.js';
import type { Reading } from '../core/entry.js';
import { excerpt } from '../core/text.js';
import type { StagedReport } from '../store/staging.js';
import type { Judgement } from './judge.js';

export interface Summary {
  reading: Pick<Reading, 'format' | 'unit' | 'notes'>;
  outcomes: Outcomes;
  skipped: Reasons;
}

export interface Example {
  line: number;
  text: string;
}

const EXAMPLES_KEPT = 3;

/** Counts by reason, each with the earliest few examples. */
export class Reasons {
  readonly groups = new Map<string, { count: number; examples: Example[] }>();
  total: number = 0;

  add(reason: string, line: number, text: string): void {
    const group = this.groups.get(reason) ?? { count: 0, examples: [] };
    this.groups.set(reason, group);
    group.count++;
    this.total++;
    if (group.examples.length === EXAMPLES_KEPT && line >= (group.examples.at(-1)?.line ?? 0)) return;
    const examples = [...group.examples, { line, text: excerpt(text) }];
    group.examples = examples.sort((a, b) => a.line - b.line).slice(0, EXAMPLES_KEPT);
  }

  counts(): Record<string, number> {
    return Object.fromEntries([...this.groups].map(([reason, { count }]) => [reason, count]));
  }
}

/** What became of a file's distinct names and addresses. */
export class Outcomes {
  published: number = 0;
  known: number = 0;
  weak: number = 0;
  addresses: number = 0;
  readonly held = new Reasons();

  count(batch: readonly StagedReport[], judgements: readonly Judgement[]): void {
    const firstLines = new Map<string, number>();
    for (const { subject, line } of batch) if (!firstLines.has(subject)) firstLines.set(subject, line);
    for (const subject of firstLines.keys()) if (isAddress(subject)) this.addresses++;
    for (const { domain, verdict, change } of judgements) {
      if (change === 'added') this.published++;
      else if (verdict.outcome === 'listed') this.known++;
      else if (verdict.outcome === 'held') this.held.add(verdict.hold.reason, firstLines.get(domain) ?? 0, domain);
      else this.weak++;
    }
  }
}

export function summaryRecord({ reading, outcomes, skipped }: Summary) {
  const { published, known, held, weak, addresses } = outcomes;
  const examples = (reasons: Reasons): Record<string, Example[]> =>
    Object.fromEntries([...reasons.groups].map(([reason, group]) => [reason, group.examples]));
  return {
    format: reading.format,
    published,
    known,
    held: held.total,
    weak,
    addresses,
    skipped: skipped.counts(),
    held_for: held.counts(),
    examples: { held: examples(held), skipped: examples(skipped) },
    notes: [...reading.notes],
  };
}
