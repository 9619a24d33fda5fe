import type { Evidence, SourceFacts } from '../../core/evidence.js';
import type { ThreatType } from '../../core/threat.js';
import { THREAT_TYPES } from '../../core/threat.js';
import { SECOND } from '../../core/time.js';
import type { IndexedEvidence } from '../../store/indexed-evidence.js';
import { checkOf, hashOf } from './hash.js';
import { HashTable } from './hash-table.js';
import { secondsOf, WordRows } from './word-rows.js';

const WORDS = 8;
const [CHECK, NEXT, ORIGIN, CONFIDENCE, FIRST_SEEN, LAST_SEEN, EXPIRES, DETAILS] = [0, 1, 2, 3, 4, 5, 6, 7];
const PARTS_OF_ONE = 1e9;

/** A piece of evidence as the index keeps it, without its source's fields. Its times are rounded to seconds. */
export type HeldEvidence = Omit<Evidence, keyof SourceFacts | 'subject' | 'compromised' | 'reason'>;

/**
 * Holds evidence by subject, in about 50 bytes a piece. Subjects are kept as 64-bit hashes, and each subject's pieces
 * form a linked list.
 */
export class EvidenceIndex {
  private readonly rows = new WordRows(WORDS, NEXT);
  private readonly firstBySubject = new HashTable();
  /** Many pieces of evidence have the same details. Each text is kept once, under a number, while any piece uses it. */
  private readonly details = new Map<number, { text: string; uses: number }>();
  private readonly detailNumbers = new Map<string, number>();
  private lastNumber: number = 0;

  add(item: IndexedEvidence): void {
    const { rows } = this;
    const [hash, check] = [hashOf(item.subject), checkOf(item.subject)];
    const first = this.firstOf(hash, check);
    const row = rows.take();
    rows.set(row, CHECK, check);
    rows.set(row, NEXT, first && rows.get(first, NEXT));
    if (first) rows.set(first, NEXT, row);
    else this.firstBySubject.add(hash, row);
    const flags = 8 * THREAT_TYPES.indexOf(item.type) + 4 * item.kept + 2 * item.overLimit + item.internal;
    rows.set(row, ORIGIN, 128 * item.sourceId + flags);
    rows.set(row, CONFIDENCE, Math.round(item.confidence * PARTS_OF_ONE));
    rows.set(row, FIRST_SEEN, secondsOf(item.firstSeen));
    rows.set(row, LAST_SEEN, secondsOf(item.lastSeen));
    rows.set(row, EXPIRES, secondsOf(item.expiresAt + 999));
    rows.set(row, DETAILS, item.details ? this.useDetails(item.details) : 0);
  }

  forget(subject: string): void {
    const hash = hashOf(subject);
    let row = this.firstOf(hash, checkOf(subject));
    if (row) this.firstBySubject.delete(hash, row);
    while (row) {
      const next = this.rows.get(row, NEXT);
      this.releaseDetails(this.rows.get(row, DETAILS));
      this.rows.free(row);
      row = next;
    }
  }

  about(subject: string): HeldEvidence[] {
    const { rows } = this;
    const found: HeldEvidence[] = [];
    for (let row = this.firstOf(hashOf(subject), checkOf(subject)); row; row = rows.get(row, NEXT)) {
      const origin = rows.get(row, ORIGIN);
      const details = this.details.get(rows.get(row, DETAILS));
      found.push({
        sourceId: origin >>> 7,
        type: THREAT_TYPES[(origin >>> 3) & 15] as ThreatType,
        kept: origin & 4 ? 1 : 0,
        overLimit: origin & 2 ? 1 : 0,
        internal: origin & 1 ? 1 : 0,
        confidence: rows.get(row, CONFIDENCE) / PARTS_OF_ONE,
        firstSeen: rows.get(row, FIRST_SEEN) * SECOND,
        lastSeen: rows.get(row, LAST_SEEN) * SECOND,
        expiresAt: rows.get(row, EXPIRES) * SECOND,
        details: details && JSON.parse(details.text),
      });
    }
    return found;
  }

  private firstOf(hash: number, check: number): number {
    return this.firstBySubject.find(hash, (row) => this.rows.get(row, CHECK) === check);
  }

  private useDetails(stored: string): number {
    // The end date is left out. Lookups don't show it, and it would stop pieces of evidence from sharing one text.
    const text = JSON.stringify({ ...JSON.parse(stored), validUntil: undefined });
    const number = this.detailNumbers.get(text) ?? ++this.lastNumber;
    const details = this.details.get(number) ?? { text, uses: 0 };
    details.uses++;
    this.details.set(number, details);
    this.detailNumbers.set(text, number);
    return number;
  }

  private releaseDetails(number: number): void {
    const details = this.details.get(number);
    if (!details || --details.uses > 0) return;
    this.details.delete(number);
    this.detailNumbers.delete(details.text);
  }
}
