import { isFor } from '../core/audience.js';
import { DOUBTFUL, isOver } from '../core/claim.js';
import type { Reading } from '../core/entry.js';
import { Failure } from '../core/failure.js';
import { kindOf } from '../core/kinds/index.js';
import { perKind } from '../core/kinds/names.js';
import { excerpt } from '../core/text.js';
import type { StagedReport } from '../store/staging.js';
import type { Judgement } from './judge.js';
import type { Preview, PreviewRow } from './preview.js';
import type { Screened } from './screening.js';

export interface Summary {
  reading: Pick<Reading, 'format' | 'unit' | 'notes'>;
  outcomes: Outcomes;
  skipped: Reasons;
  /** How many entries had a TLP marking that kept them off the public list. */
  narrowed: number;
  /** Set only for a dry run. */
  preview?: Preview;
  /** Set only if the file's names were screened as candidates. */
  candidates?: Screened;
}

/** The error for an import that has no value to store and no earlier evidence to end. */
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
const MOST_REASONS = 60;

/** Counts entries by reason, and keeps the earliest few examples of each reason. */
export class Reasons {
  readonly groups = new Map<string, { count: number; examples: Example[] }>();
  total: number = 0;

  add(given: string, line: number, text: string): void {
    // A reason can quote a cell of the row, so reading the wrong column could give a new reason for every row.
    const reason = this.groups.size < MOST_REASONS || this.groups.has(given) ? given : 'other reasons';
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

/** What became of a file's distinct values of one kind. */
class KindOutcomes {
  /** The number of values that the file accuses. */
  total: number = 0;
  published: number = 0;
  /** The number that were listed for the internal audience only. */
  internal: number = 0;
  /** The number that an end date or a revocation took off the list. */
  ended: number = 0;
  known: number = 0;
  weak: number = 0;

  readonly held = new Reasons();
  /** The weak values that the file only mentions, without marking them as threats. */
  readonly review = new Reasons();
}

export class Outcomes {
  readonly byKind = perKind(() => new KindOutcomes());

  /** `preview` is told what became of each value. */
  constructor(private readonly preview?: Preview) {}

  count(batch: readonly StagedReport[], judgements: readonly Judgement[], now: number): void {
    const firsts = new Map<string, StagedReport>();
    for (const report of batch)
      if (!firsts.has(report.subject) && !isOver(report, now)) firsts.set(report.subject, report);
    const mentioned = new Set(
      batch.filter(({ confidence, reason }) => confidence === DOUBTFUL && reason).map(({ subject }) => subject),
    );

    for (const judgement of judgements) {
      const { value, verdicts } = judgement;
      const first = firsts.get(value);
      const own = this.byKind[kindOf(value).name];
      if (first) own.total++;
      const outcome = outcomeOf(judgement, first !== undefined, mentioned.has(value));
      if (!outcome) continue;
      const line = first?.line ?? 0;
      const verdict = verdicts.internal;
      if (verdict.outcome === 'held' && outcome === 'held') own.held.add(verdict.hold.reason, line, value);
      else if (outcome !== 'held') own[outcome === 'review' ? 'weak' : outcome]++;
      if (outcome === 'review') own.review.add('not marked as a threat', line, value);
      this.preview?.add({
        line,
        value,
        type: verdict.outcome === 'unknown' ? null : verdict.score.type,
        outcome,
      });
    }
  }
}

/** Returns undefined if the file only says that a name has ended, and the name wasn't listed anyway. */
function outcomeOf(
  { verdicts: { internal: verdict }, added, removed }: Judgement,
  stands: boolean,
  isMentioned: boolean,
): PreviewRow['outcome'] | undefined {
  if (added) return isFor(added, 'public') ? 'published' : 'internal';
  if (!stands || verdict.outcome === 'unknown') return removed ? 'ended' : undefined;
  if (verdict.outcome === 'weak') return isMentioned ? 'review' : 'weak';
  return verdict.outcome === 'listed' ? 'known' : 'held';
}

function examplesOf(reasons: Reasons): Record<string, Example[]> {
  return Object.fromEntries([...reasons.groups].map(([reason, group]) => [reason, group.examples]));
}

function outcomesRecord({ published, internal, ended, known, held, weak, review }: KindOutcomes) {
  const examples = { held: examplesOf(held), review: examplesOf(review) };
  return {
    published,
    internal,
    ended,
    known,
    held: held.total,
    weak,
    review: review.total,
    held_for: held.counts(),
    examples,
  };
}

/** Returns a summary in the API's form. The counts at its top level are for domain names only. */
export function summaryRecord({ reading, outcomes: { byKind }, skipped, narrowed, preview, candidates }: Summary) {
  const records = perKind((kind) => outcomesRecord(byKind[kind]));
  return {
    format: reading.format,
    unit: reading.unit,
    ...records.domain,
    narrowed,
    urls: byKind.url.total,
    addresses: byKind.address.total,
    by_kind: records,
    skipped: skipped.counts(),
    examples: { ...records.domain.examples, skipped: examplesOf(skipped) },
    notes: [...reading.notes],
    ...(candidates && { candidates }),
    ...(preview && { preview: preview.rows(), preview_total: preview.total }),
  };
}
