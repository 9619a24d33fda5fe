import Database from 'better-sqlite3';
import type { Report } from '../core/evidence.js';
import type { ThreatType } from '../core/threat.js';
import { explainFault } from './sqlite/faults.js';

/** A report, and where in its file it stood. */
export type StagedReport = Report & { line: number };

type Row = [string, number, ThreatType, number | null, number | null, string | null, number];

const NO_ADDRESSES: readonly string[] = [];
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

  /** Batches of about `size` reports in order of subject. One subject never spans two batches. */
  *batches(size: number): Generator<StagedReport[]> {
    let batch: StagedReport[] = [];
    for (const report of this.spilled ? readBack(this.spilled.database) : this.held.sort(bySubject)) {
      if (batch.length >= size && batch.at(-1)?.subject !== report.subject) {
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
      for (const { subject, line, type, confidence, firstSeen, addresses, compromised } of this.held) {
        const linked = addresses.length > 0 ? addresses.join(' ') : null;
        this.spilled.insert.run(
          subject,
          line,
          type,
          confidence ?? null,
          firstSeen ?? null,
          linked,
          compromised ? 1 : 0,
        );
      }
      this.held.length = 0;
    } catch (error) {
      throw explainFault(error, PLACE);
    }
  }
}

function bySubject(a: StagedReport, b: StagedReport): number {
  return a.subject < b.subject ? -1 : a.subject === b.subject ? 0 : 1;
}

function openScratch(): { database: Database.Database; insert: Database.Statement } {
  const database = new Database('').exec(`
    pragma journal_mode = off;
    create table reports (subject, line, type, confidence, first_seen, addresses, compromised);
    begin`);
  return { database, insert: database.prepare('insert into reports values (?,?,?,?,?,?,?)') };
}

function* readBack(database: Database.Database): Generator<StagedReport> {
  const rows = database.prepare('select * from reports order by subject').raw().iterate();
  try {
    for (const [subject, line, type, confidence, firstSeen, addresses, compromised] of rows as Iterable<Row>) {
      yield {
        subject,
        line,
        type,
        confidence: confidence ?? undefined,
        firstSeen: firstSeen ?? undefined,
        addresses: addresses?.split(' ') ?? NO_ADDRESSES,
        compromised: compromised === 1,
      };
    }
  } catch (error) {
    throw explainFault(error, PLACE);
  }
}
