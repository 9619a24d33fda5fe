import type { Claim, Report } from '../core/claim.js';
import type { StagedReport } from '../store/staging.js';
import { detached } from './stage.js';

/** Stored fingerprints depend on the order of these fields, so add a new field at the end, here and in `valuesOf`. */
const FIELDS = Object.keys({
  type: 0,
  confidence: 0,
  firstSeen: 0,
  validUntil: 0,
  revoked: 0,
  compromised: 0,
  tlp: 0,
  addresses: 0,
  context: 0,
  version: 0,
  reason: 0,
  lastSeen: 0,
  deep: 0,
  origins: 0,
} satisfies Record<keyof Claim, 0>);

/** The fields are named one by one, because a loop over `FIELDS` takes several times as long. */
function valuesOf(claim: Claim): unknown[] {
  const { type, confidence, firstSeen, validUntil, revoked, compromised, tlp } = claim;
  const { addresses, context, version, reason, lastSeen, deep, origins } = claim;
  return [
    type,
    confidence,
    firstSeen,
    validUntil,
    revoked,
    compromised,
    tlp,
    addresses,
    context,
    version,
    reason,
    lastSeen,
    deep,
    origins,
  ];
}

/** Writes a claim as text. Equal claims give the same text, in whatever order a file's reader set their fields. */
export class ClaimWriter {
  private last: unknown[] = [];
  private text: string = '';

  textOf(report: Report): string {
    const values = valuesOf(report);
    // Most reports make the same claim as the report before, whose text can then be reused.
    if (!areAlike(values, this.last)) {
      let end = values.length;
      while (end > 0 && values[end - 1] === undefined) end--;
      this.text = JSON.stringify(values.slice(0, end));
      this.last = values;
    }
    return this.text;
  }
}

function areAlike(a: unknown, b: unknown): boolean {
  if (typeof a !== 'object' || typeof b !== 'object' || !a || !b) return a === b;
  if (!Array.isArray(a) || !Array.isArray(b)) return areAlike(Object.values(a), Object.values(b));
  if (a.length !== b.length) return false;
  for (let at = 0; at < a.length; at++) if (a[at] !== b[at] && !areAlike(a[at], b[at])) return false;
  return true;
}

/** Writes each report as one line of text. A claim is left out if it equals the claim of the report before. */
export class ReportPacker {
  private text: string = '';
  private lastClaim: string = '';

  add({ subject, line }: StagedReport, claim: string): void {
    this.text += `${subject}\t${line}\t${claim === this.lastClaim ? '' : claim}\n`;
    this.lastClaim = claim;
  }

  take(): string {
    const { text } = this;
    this.text = '';
    this.lastClaim = '';
    return text;
  }
}

export function packReports(reports: readonly StagedReport[]): string {
  const [claims, packer] = [new ClaimWriter(), new ReportPacker()];
  for (const report of reports) packer.add(report, claims.textOf(report));
  return packer.take();
}

export function unpackReports(text: string, isWanted: (index: number) => boolean = () => true): StagedReport[] {
  const reports: StagedReport[] = [];
  let claimText = '';
  let claim: Report | undefined;
  for (let start = 0, index = 0; start < text.length; index++) {
    const afterSubject = text.indexOf('\t', start);
    const afterLine = text.indexOf('\t', afterSubject + 1);
    const end = text.indexOf('\n', afterLine);
    if (end > afterLine + 1) [claimText, claim] = [text.slice(afterLine + 1, end), undefined];
    if (isWanted(index)) {
      claim ??= claimIn(claimText);
      const line = Number(text.slice(afterSubject + 1, afterLine));
      reports.push({ ...claim, subject: detached(text.slice(start, afterSubject)), line });
    }
    start = end + 1;
  }
  return reports;
}

function claimIn(text: string): Report {
  const values = JSON.parse(text) as unknown[];
  const claim: Record<string, unknown> = { subject: '', line: 0 };
  for (const [at, field] of FIELDS.entries()) if ((values[at] ?? null) !== null) claim[field] = values[at];
  return claim as unknown as Report;
}
