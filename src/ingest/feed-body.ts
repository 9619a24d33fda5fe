import { isOver } from '../core/claim.js';
import { Scratch } from '../store/scratch.js';
import type { StagedReport } from '../store/staging.js';
import { Fingerprints } from './fingerprint.js';
import { FingerprintTable } from './fingerprint-table.js';
import { ReportPacker, unpackReports } from './report-text.js';
import type { Transaction } from './transaction.js';

const CHUNK_SIZE = 500;

interface Chunk {
  /** For each report, the number of its subject in the fingerprint table, and whether the report has ended. */
  subjects: Int32Array;
  areOver: Uint8Array;
}

/**
 * Holds the reports of a downloaded feed. Their fingerprints stay in memory. The reports go to disk in chunks, and a
 * chunk is read back only if one of its subjects has changed.
 */
export class FeedBody {
  readonly table = new FingerprintTable();
  private readonly fingerprints: Fingerprints;
  private readonly scratch = new Scratch();
  private readonly packer = new ReportPacker();
  private readonly chunks: Chunk[] = [];
  private open: Chunk = newChunk();
  private filled: number = 0;

  constructor(private readonly rules: Pick<Transaction, 'now' | 'policy'>) {
    this.fingerprints = new Fingerprints(rules);
  }

  add(report: StagedReport): void {
    const { fingerprints, open } = this;
    const hash = fingerprints.ofReport(report);
    open.subjects[this.filled] = this.table.add(fingerprints.name, hash);
    open.areOver[this.filled] = Number(isOver(report, this.rules.now));
    this.packer.add(report, fingerprints.claimText);
    if (++this.filled === CHUNK_SIZE) this.closeChunk();
  }

  /** Returns an array by subject number, with a 1 for each subject that has a report that is still valid. */
  standing(): Uint8Array {
    this.closeChunk();
    const marks = new Uint8Array(this.table.size);
    for (const { subjects, areOver } of this.chunks)
      for (let at = 0; at < subjects.length; at++) if (!areOver[at]) marks[subjects[at] as number] = 1;
    return marks;
  }

  /** Yields, in the file's order, the reports about the subjects whose numbers have a 1 in `marks`. */
  *reportsOf(marks: Uint8Array): Generator<StagedReport[]> {
    this.closeChunk();
    for (const [page, { subjects }] of this.chunks.entries())
      if (subjects.some((subject) => marks[subject] === 1))
        yield unpackReports(this.scratch.read(page), (at) => marks[subjects[at] as number] === 1);
  }

  close(): void {
    this.scratch.close();
  }

  private closeChunk(): void {
    if (this.filled === 0) return;
    this.scratch.write(this.chunks.length, this.packer.take());
    this.chunks.push({ ...this.open, subjects: this.open.subjects.subarray(0, this.filled) });
    this.open = newChunk();
    this.filled = 0;
  }
}

function newChunk(): Chunk {
  return { subjects: new Int32Array(CHUNK_SIZE), areOver: new Uint8Array(CHUNK_SIZE) };
}
