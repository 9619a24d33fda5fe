import type { Report } from '../core/claim.js';
import { Scratch } from './scratch.js';

/** A report, with the number of the line in its file that it came from. */
export type StagedReport = Report & { line: number };

const MOST_IN_MEMORY = 150_000;
/** While the runs are merged, one page of each run is in memory. */
const PAGE = { size: 500 };

/** Reports that were sorted together, and written to consecutive pages. */
interface Run {
  nextPage: number;
  endPage: number;
  /** What is left of the page that was read last. */
  reports: StagedReport[];
}

/**
 * Holds all of a file's reports before any is stored, so that a file that turns out to be bad changes nothing. The
 * reports come back sorted, so the store's indexes are written in order and the cost of a row doesn't grow with the
 * file. A large file is written in sorted runs to a temporary database, so memory use is bounded.
 */
export class Staging {
  private held: StagedReport[] = [];
  private readonly runs: Run[] = [];
  private scratch: Scratch | undefined;

  constructor(private readonly mostInMemory: number = MOST_IN_MEMORY) {}

  add(report: StagedReport): void {
    if (this.held.push(report) > this.mostInMemory) this.spill();
  }

  /** Yields batches of about `pace.size` reports, sorted by subject. `pace.size` may change between batches. */
  batches(pace: { readonly size: number }): Generator<StagedReport[]> {
    if (!this.scratch) return batchesBySubject([this.held.sort(bySubject)], pace);
    this.spill();
    return batchesBySubject(merged(this.runs, this.scratch), pace);
  }

  close(): void {
    this.scratch?.close();
  }

  private spill(): void {
    this.scratch ??= new Scratch();
    const nextPage = this.runs.at(-1)?.endPage ?? 0;
    let endPage = nextPage;
    for (const page of batchesBySubject([this.held.sort(bySubject)], PAGE))
      this.scratch.write(endPage++, JSON.stringify(page));
    this.runs.push({ nextPage, endPage, reports: [] });
    this.held = [];
  }
}

function bySubject(a: StagedReport, b: StagedReport): number {
  return a.subject < b.subject ? -1 : a.subject === b.subject ? 0 : 1;
}

/** Cuts sorted reports into batches. All the reports about one subject go into the same batch. */
export function* batchesBySubject(
  sorted: Iterable<StagedReport[]>,
  pace: { readonly size: number },
): Generator<StagedReport[]> {
  let batch: StagedReport[] = [];
  for (const reports of sorted) {
    for (const report of reports) {
      if (batch.length >= pace.size && batch.at(-1)?.subject !== report.subject) {
        yield batch;
        batch = [];
      }
      batch.push(report);
    }
  }
  if (batch.length > 0) yield batch;
}

/**
 * Merges the sorted runs. Each round finds the current page whose last subject sorts first, and yields every run's
 * reports up to that subject.
 */
function* merged(runs: readonly Run[], scratch: Scratch): Generator<StagedReport[]> {
  for (;;) {
    for (const run of runs)
      if (run.reports.length === 0 && run.nextPage < run.endPage)
        run.reports = JSON.parse(scratch.read(run.nextPage++));
    const [end] = runs.flatMap(({ reports }) => reports.at(-1) ?? []).sort(bySubject);
    if (!end) return;
    const due = runs.map(({ reports }) => {
      const later = reports.findIndex(({ subject }) => subject > end.subject);
      return reports.splice(0, later < 0 ? reports.length : later);
    });
    yield ([] as StagedReport[]).concat(...due).sort(bySubject);
  }
}
