import { isOver, type Report } from '../core/claim.js';
import { ClaimWriter } from './report-text.js';
import type { Transaction } from './transaction.js';

const RANGE: number = 2 ** 53;

/** A 64-bit hash of a text, in two halves. The object is reused, so hashing a million names allocates nothing. */
export class TextHash {
  high: number = 0;
  low: number = 0;

  of(text: string): this {
    let high = 0x6a09e667;
    let low = 0x3c6ef372;
    for (let at = 0; at < text.length; at++) {
      const code = text.charCodeAt(at);
      high = Math.imul(high ^ code, 0x9e3779b1);
      high ^= high >>> 15;
      low = Math.imul(low ^ code, 0x5f356495);
      low ^= low >>> 13;
    }
    this.high = mixed(high + mixed(low));
    this.low = mixed(low + this.high);
    return this;
  }
}

/** MurmurHash3's last step, after which every bit depends on every other. */
function mixed(given: number): number {
  let value = Math.imul(given ^ (given >>> 16), 0x85ebca6b);
  value = Math.imul(value ^ (value >>> 13), 0xc2b2ae35);
  return value ^ (value >>> 16);
}

/** Adds two fingerprints modulo 2 ** 53, without an intermediate sum that is too large to be exact. */
export function addFingerprints(a: number, b: number): number {
  return a >= RANGE - b ? a - (RANGE - b) : a + b;
}

/**
 * A subject's fingerprint is the sum of its reports' hashes, so the order of the reports in a file doesn't matter.
 * Fingerprints are stored, so a change to this calculation makes the next pull of every feed rewrite all its entries.
 */
export class Fingerprints {
  /** The hash of the last report's subject, and the text of that report's claim. */
  readonly name = new TextHash();
  claimText: string = '';
  private readonly claim = new TextHash();
  private readonly claims = new ClaimWriter();

  constructor(private readonly rules: Pick<Transaction, 'now' | 'policy'>) {}

  ofReport(report: Report): number {
    const { name, claim, rules } = this;
    const text = this.claims.textOf(report);
    // The same claim gives different evidence once it has ended, or when the default confidence changes. So those two
    // facts are hashed too.
    if (text !== this.claimText)
      claim.of(`${isOver(report, rules.now) ? 'over' : (report.confidence ?? rules.policy.defaultConfidence)}${text}`);
    this.claimText = text;
    name.of(report.subject);
    const low = mixed(name.low ^ claim.low);
    return (mixed((name.high ^ claim.high) + low) >>> 11) * 2 ** 32 + (low >>> 0);
  }

  bySubject(reports: readonly Report[]): Map<string, number> {
    const sums = new Map<string, number>();
    for (const report of reports)
      sums.set(report.subject, addFingerprints(sums.get(report.subject) ?? 0, this.ofReport(report)));
    return sums;
  }
}
