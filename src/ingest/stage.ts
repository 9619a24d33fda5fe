import { type Claim, DOUBTFUL, isOver } from '../core/claim.js';
import { type Context, cleanContext, mergeContexts } from '../core/context.js';
import type { Entry, Reading } from '../core/entry.js';
import { Failure } from '../core/failure.js';
import { kindOf } from '../core/kinds/index.js';
import { combinedConfidence, notThrough, type Origin } from '../core/origins.js';
import type { Oversight } from '../core/progress.js';
import { excerpt, plural } from '../core/text.js';
import { THREAT_TYPES, type ThreatType } from '../core/threat.js';
import { LONG_AGO, NEVER } from '../core/time.js';
import { narrows } from '../core/tlp.js';
import type { StagedReport, Staging } from '../store/staging.js';
import { expand, subjectsIn } from './expand.js';
import { Reasons } from './summary.js';

export interface Staged {
  /** The number of entries that are valid now, and the number that only end their source's earlier evidence. */
  reports: number;
  endings: number;
  /** How many of the valid entries have a TLP marking that keeps them off the public list. */
  narrowed: number;
  skipped: Reasons;
}

export interface StageOptions extends Oversight {
  /** The threat type for entries that state none. If it is undefined, such an entry makes the whole file fail. */
  type: ThreatType | 'skip' | undefined;
  now: number;
  /** This service's id, by which it recognises its own claims when another Reefbell passes them back. */
  serviceId: string;
  /** Context that is added to each entry's own context. */
  context?: Context;
  /** The end date for entries that state no earlier one. */
  validUntil?: number;
  /** Disregards TLP markings. This is meant for data that the operator owns. */
  ignoreTlp?: boolean;

  /** An entry that states no end ends this long after its latest date. 0 means no limit. */
  maxAge?: number;
}

/** If fewer than this share of a file's entries are usable, the file is probably prose that mentions a few names. */
const LEAST_USABLE = 0.1;
/** A report that has ended needs no threat type, so it gets this one as a placeholder. */
const ANY_TYPE: ThreatType = 'malware';
const NO_CONTEXT = { context: undefined, isCut: false };
const CUT_CONTEXT = 'Some families, tags or references were left out, as too many, too long or not http links.';

/**
 * Normalises all of a file's entries and adds them to `staging`. A bad file fails here, before the store is changed.
 */
export async function stage(reading: Reading, staging: Pick<Staging, 'add'>, options: StageOptions): Promise<Staged> {
  const { signal, onProgress, now } = options;
  const staged: Staged = { reports: 0, endings: 0, narrowed: 0, skipped: new Reasons() };
  const { skipped } = staged;

  function take(entry: Entry): void {
    const reports = reportsIn(entry, reading, options, skipped);
    const [report] = reports;
    if (!report) return;
    for (const own of reports) staging.add(own);
    if (isOver(report, now)) staged.endings++;
    else {
      staged.reports++;
      if (narrows(report.tlp)) staged.narrowed++;
    }
  }

  for await (const entries of reading.entries) {
    for (const entry of entries) for (const own of expand(entry)) take(own);
    signal?.throwIfAborted();
    onProgress?.('Reading', staged.reports + skipped.total);
  }

  const { reports } = staged;
  const unreadable = skipped.groups.get('not a name or address');
  if (unreadable && reports < LEAST_USABLE * unreadable.count && unreadable.count * 2 > skipped.total) {
    const [example] = unreadable.examples;
    const finding = `it has ${plural(reports, 'usable entry', 'usable entries')} and ${plural(unreadable.count, `unreadable ${reading.unit}`)}`;
    const sample = `${reading.unit} ${example?.line} is "${example?.text}"`;
    throw new Failure(
      `This is not a list of threats: ${finding} (${sample}); check that it is the right file.${[...reading.notes].map((note) => ` ${note}`).join('')}`,
    );
  }
  return staged;
}

/**
 * Returns a report for each value that an entry names, or none if the entry is skipped. An entry that has ended is
 * counted as skipped too, but it still gives reports, which end its source's earlier evidence.
 */
function reportsIn(entry: Entry, reading: Reading, options: StageOptions, skipped: Reasons): StagedReport[] {
  const { value, skip, doubt, sparesHost, ...claim } = entry;
  const { line } = entry;
  const refuse = (reason: string): [] => {
    skipped.add(reason, line, value);
    return [];
  };
  if (options.validUntil) claim.validUntil = Math.min(claim.validUntil ?? NEVER, options.validUntil);
  if (options.ignoreTlp) claim.tlp = undefined;

  const values = skip ? { reason: skip } : subjectsIn(value, sparesHost, claim.origins !== undefined);
  if (claim.tlp === 'red') {
    skipped.add('marked TLP:RED', line, '(not shown)');
    // A TLP:RED entry is never stored, and it withdraws the same source's earlier reports about the value.
    const takeBack = (subject: string): StagedReport => ({
      subject: detached(subject),
      line,
      type: ANY_TYPE,
      revoked: true,
      tlp: 'red',
    });
    return Array.isArray(values) ? values.map(takeBack) : [];
  }
  if (!Array.isArray(values)) return refuse(values.reason);

  if (claim.origins) Object.assign(claim, withoutEcho(claim, claim.origins, options.serviceId));
  const endByAge = agedEnd(claim, options.maxAge);
  if (endByAge) claim.validUntil = endByAge;
  const hasEnded = isOver(claim, options.now);
  if (hasEnded) skipped.add(endByAge ? 'too old' : whyEnded(claim), line, value);
  const type = hasEnded ? ANY_TYPE : (claim.type ?? options.type ?? needsType(reading, entry));
  if (type === 'skip') return refuse('no type');

  if (doubt !== undefined) {
    Object.assign(claim, {
      confidence: DOUBTFUL,
      addresses: undefined,
      reason: `${reading.unit} ${line}: ${excerpt(doubt.trim(), 300)}`,
    });
  }
  const { context, isCut } = claim.context ? cleanContext(claim.context) : NO_CONTEXT;
  if (isCut) reading.notes.add(CUT_CONTEXT);
  if (claim.context || options.context) claim.context = mergeContexts([options.context, context]);
  return values.map((subject) => {
    // Adding fields to a copy that a spread made is ten times slower in Node 20.
    const report = Object.assign(values.length > 1 ? Object.assign({}, claim) : claim, {
      subject: detached(subject),
      type,
    });
    kindOf(subject).adapt(report, value);
    return report;
  });
}

/**
 * Removes the part of a relayed claim that came from this service in the first place. If nothing else is left, the
 * claim is no evidence, and it ends any evidence that the other Reefbell gave earlier.
 */
function withoutEcho({ confidence = 1 }: Claim, given: readonly Origin[], serviceId: string): Claim {
  const origins = notThrough(given, serviceId);
  if (origins.length === given.length) return {};
  if (origins.length === 0) return { origins, validUntil: LONG_AGO };
  // The context is dropped, because it may have come from this service too, and would then survive its withdrawal here.
  return { origins, confidence: Math.min(confidence, combinedConfidence(origins)), context: undefined };
}

/**
 * Returns the end date that `maxAge` gives an entry that states none. Entries with origins are exempt, because they
 * come from another Reefbell, which ends them itself when their evidence ends.
 */
function agedEnd(
  { firstSeen = 0, version, validUntil, revoked, origins }: Omit<Entry, 'value'>,
  maxAge: number = 0,
): number | undefined {
  const dated = Math.max(firstSeen, version?.modified ?? 0);
  return maxAge && dated && !validUntil && !revoked && !origins ? dated + maxAge : undefined;
}

function whyEnded({ revoked, origins }: Claim): string {
  if (revoked) return 'withdrawn by its source';
  return origins?.length === 0 ? "this service's own, come back" : 'no longer valid';
}

/** Copies a string. V8 keeps a whole chunk of the file in memory for as long as a slice of that chunk is in use. */
export function detached(text: string): string {
  return [text.charAt(0), text.slice(1)].join('');
}

function needsType(reading: Reading, { line, value }: Entry): never {
  const entry = `${reading.unit} ${line} ("${excerpt(value, 60)}")`;
  throw new Failure(`No threat type is stated for ${entry}; give one with --type ${THREAT_TYPES.join('|')}.`);
}
