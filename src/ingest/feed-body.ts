import { isOver } from '../core/claim.js';
import { Scratch } from '../store/scratch.js';
import type { StagedReport } from '../store/staging.js';
import { Fingerprints } from './fingerprint.js';
import { FingerprintTable } from './fingerprint-table.js';
import { ReportPacker, unpackReports } from './report-text.js';
import type { Transaction } from './transaction.js';

const CHUNK_SIZE = 500;

interface Chunk {
  /** For each report, its subject's number in the table, and whether it is over. */
  subjects: Int32Array;
  areOver: Uint8Array;
}

/** A feed's reports: their fingerprints in memory, and the reports on disk in chunks that few pulls read again. */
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

  /** A 1 for each subject with a report that isn't over. */
  standing(): Uint8Array {
    this.closeChunk();
    const marks = new Uint8Array(this.table.size);
    for (const { subjects, areOver } of this.chunks)
      for (let at = 0; at < subjects.length; at++) if (!areOver[at]) marks[subjects[at] as number] = 1;
    return marks;
  }

  /** The reports of the subjects that are marked with a 1, in the file's order. */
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
