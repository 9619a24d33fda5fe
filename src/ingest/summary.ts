import { isAddress } from '../core/address.js';
import { isFor } from '../core/audience.js';
import { DOUBTFUL, isOver } from '../core/claim.js';
import type { Reading } from '../core/entry.js';
import { Failure } from '../core/failure.js';
import { excerpt } from '../core/text.js';
import type { StagedReport } from '../store/staging.js';
import type { Judgement } from './judge.js';

export interface Summary {
  reading: Pick<Reading, 'format' | 'unit' | 'notes'>;
  outcomes: Outcomes;
  skipped: Reasons;
  /** Entries that a marking kept from the public. */
  narrowed: number;
}

/** An import that has no name or address to store, and nothing to end. */
export class NothingUsable extends Failure {
  constructor(readonly summary: Summary) {
    const seen = [...summary.skipped.groups].map(
      ([reason, { count }]) => `${count.toLocaleString('en-US')} skipped as "${reason}"`,
    );
    const notes = [...summary.reading.notes].map((note) => ` ${note}`).join('');
    super(`It has nothing that can be listed. Read as ${summary.reading.format}: ${seen.join(', ')}.${notes}`);
  }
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
  /** Listed for the internal audience only. */
  internal: number = 0;
  /** Taken off by an end date or a revocation. */
  ended: number = 0;
  known: number = 0;
  weak: number = 0;
  addresses: number = 0;
  readonly held = new Reasons();
  /** Those of the weak that were only mentioned. */
  readonly review = new Reasons();

  count(batch: readonly StagedReport[], judgements: readonly Judgement[], now: number): void {
    const firstLines = new Map<string, number>();
    for (const report of batch)
      if (!firstLines.has(report.subject) && !isOver(report, now)) firstLines.set(report.subject, report.line);
    const mentioned = new Set(batch.filter(({ confidence }) => confidence === DOUBTFUL).map(({ subject }) => subject));
    for (const subject of firstLines.keys()) if (isAddress(subject)) this.addresses++;
    for (const {
      domain,
      verdicts: { internal: verdict },
      added,
      removed,
    } of judgements) {
      if (isFor(added, 'public')) this.published++;
      else if (added) this.internal++;
      else if (!firstLines.has(domain) || verdict.outcome === 'unknown') this.ended += Number(removed !== 0);
      else if (verdict.outcome === 'listed') this.known++;
      else if (verdict.outcome === 'held') this.held.add(verdict.hold.reason, firstLines.get(domain) ?? 0, domain);
      else {
        this.weak++;
        if (mentioned.has(domain)) this.review.add('not marked as a threat', firstLines.get(domain) ?? 0, domain);
      }
    }
  }
}

export function summaryRecord({ reading, outcomes, skipped, narrowed }: Summary) {
  const { published, internal, ended, known, held, weak, review, addresses } = outcomes;
  const examples = (reasons: Reasons): Record<string, Example[]> =>
    Object.fromEntries([...reasons.groups].map(([reason, group]) => [reason, group.examples]));
  return {
    format: reading.format,
    unit: reading.unit,
    published,
    internal,
    narrowed,
    ended,
    known,
    held: held.total,
    weak,
    review: review.total,
    addresses,
    skipped: skipped.counts(),
    held_for: held.counts(),
    examples: { held: examples(held), review: examples(review), skipped: examples(skipped) },
    notes: [...reading.notes],
  };
}
