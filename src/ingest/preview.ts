import type { ThreatType } from '../core/threat.js';

const MOST_ROWS = 1000;

export interface PreviewRow {
  line: number;
  value: string;
  type: ThreatType | null;
  outcome: 'published' | 'internal' | 'known' | 'held' | 'review' | 'weak' | 'ended';
}

/** Collects what a dry run would do with each value. Only the rows from the file's earliest lines are kept. */
export class Preview {
  total: number = 0;
  private kept: PreviewRow[] = [];

  add(row: PreviewRow): void {
    this.total++;
    // Rows arrive sorted by value and not by line, so the earliest lines are known only at the end.
    if (this.kept.push(row) >= 2 * MOST_ROWS) this.kept = this.rows();
  }

  rows(): PreviewRow[] {
    return this.kept.toSorted((a, b) => a.line - b.line).slice(0, MOST_ROWS);
  }
}
