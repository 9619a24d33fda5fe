import type { Run } from './session.js';

/** A smaller table isn't analysed, because any query plan reads it quickly. */
const FEWEST_ROWS = 2000;

/**
 * Runs ANALYZE on a table whenever the rows written to it reach the number that it had before. Autovacuum comes up to a
 * minute later, and until then the planner would scan whole tables for each batch of a first import.
 */
export class Statistics {
  private readonly tables = new Map<string, { written: number; due: number }>();

  async noteWritten(run: Run, table: string, rows: number): Promise<void> {
    const own = this.tables.get(table) ?? { written: 0, due: FEWEST_ROWS };
    this.tables.set(table, own);
    own.written += rows;
    if (own.written < own.due) return;
    const [{ known }] = (await run('select reltuples as known from pg_class where oid = $1::regclass', [`"${table}"`]))
      .rows;
    own.due = Math.max(known, FEWEST_ROWS);
    if (own.written < own.due) return;
    own.written = 0;
    // A tenth of the usual sample is enough to recognise unique columns and nulls, and takes a tenth of the time.
    await run(`set local default_statistics_target = 10; analyze (skip_locked) "${table}"`);
  }
}
