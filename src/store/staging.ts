import type Database from 'better-sqlite3';
import type { Report } from '../core/claim.js';
import { connect } from './sqlite/connect.js';
import { explainFault } from './sqlite/faults.js';

/** A report, and where in its file it stood. */
export type StagedReport = Report & { line: number };

const PLACE = 'the temporary files';
const MOST_IN_MEMORY = 150_000;

/**
 * Holds a whole file's reports before any is stored, so that a file that turns out bad changes nothing.
 * It gives them back sorted: the store's indexes are then written in order, at a cost that stays level with size.
 * A large file spills to an unlinked temporary database, so memory is bounded and a kill leaves nothing behind.
 */
export class Staging {
  private readonly held: StagedReport[] = [];
  private spilled: { database: Database.Database; insert: Database.Statement } | undefined;

  constructor(private readonly mostInMemory: number = MOST_IN_MEMORY) {}

  add(report: StagedReport): void {
    if (this.held.push(report) > this.mostInMemory || this.spilled) this.spill();
  }

  /** Batches of about `pace.size` reports, which may change meanwhile, in order of subject. One subject never spans two batches. */
  *batches(pace: { readonly size: number }): Generator<StagedReport[]> {
    let batch: StagedReport[] = [];
    for (const report of this.spilled ? readBack(this.spilled.database) : this.held.sort(bySubject)) {
      if (batch.length >= pace.size && batch.at(-1)?.subject !== report.subject) {
        yield batch;
        batch = [];
      }
      batch.push(report);
    }
    if (batch.length > 0) yield batch;
  }

  close(): void {
    this.spilled?.database.close();
  }

  private spill(): void {
    try {
      this.spilled ??= openScratch();
      for (const { subject, line, ...claim } of this.held)
        this.spilled.insert.run(subject, line, JSON.stringify(claim));
      this.held.length = 0;
    } catch (error) {
      throw explainFault(error, PLACE);
    }
  }
}

/** Numbered pages of text in an unlinked temporary database. */
export class Scratch {
  private readonly database = connect('').exec(`
    pragma journal_mode = off;
    pragma cache_size = -2000;
    create table pages (page integer primary key, text);
    begin`);
  private readonly insert: Database.Statement = this.database.prepare('insert into pages values (?,?)');
  private readonly select: Database.Statement = this.database.prepare('select text from pages where page = ?').pluck();

  write(page: number, text: string): void {
    explained(() => this.insert.run(page, text));
  }

  read(page: number): string {
    return explained(() => this.select.get(page) as string);
  }

  close(): void {
    this.database.close();
  }
}

export function explained<Result>(work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw explainFault(error, PLACE);
  }
}

function bySubject(a: StagedReport, b: StagedReport): number {
  return a.subject < b.subject ? -1 : a.subject === b.subject ? 0 : 1;
}

function openScratch(): { database: Database.Database; insert: Database.Statement } {
  const database = connect('').exec(`
    pragma journal_mode = off;
    create table reports (subject, line, claim);
    begin`);
  return { database, insert: database.prepare('insert into reports values (?,?,?)') };
}

function* readBack(database: Database.Database): Generator<StagedReport> {
  const rows = database.prepare('select * from reports order by subject, rowid').raw().iterate();
  try {
    // Most neighbours say the same.
    let last = { text: '', claim: {} as Report };
    for (const [subject, line, text] of rows as Iterable<[string, number, string]>) {
      if (text !== last.text) last = { text, claim: JSON.parse(text) };
      yield { ...last.claim, subject, line };
    }
  } catch (error) {
    throw explainFault(error, PLACE);
  }
}
