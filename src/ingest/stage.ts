import type { Hash } from 'node:crypto';
import type { Entry, Reading } from '../core/entry.js';
import { Failure } from '../core/failure.js';
import { normalise, normaliseAddresses } from '../core/normalise.js';
import type { Oversight } from '../core/progress.js';
import { excerpt, plural } from '../core/text.js';
import { THREAT_TYPES, type ThreatType } from '../core/threat.js';
import type { Staging } from '../store/staging.js';
import { Reasons } from './summary.js';

export interface Staged {
  reports: number;
  skipped: Reasons;
}

export interface StageOptions extends Oversight {
  /** For entries that state none. With nothing here, such an entry fails the whole file. */
  type: ThreatType | 'skip' | undefined;
  now: number;
  /** Entries dated before this are skipped. */
  notBefore?: number;
  /** Gets the reports alone, so it ends the same for a list whose only change is the time in its banner. */
  hash?: Hash;
}

/** Below this share of usable entries, the few names in a text are mentions and not a list. */
const LEAST_USABLE = 0.1;

/** Normalises a whole reading into the staging area, or fails before the store has been touched. */
export async function stage(reading: Reading, staging: Staging, options: StageOptions): Promise<Staged> {
  const { type, hash, signal, onProgress } = options;
  const skipped = new Reasons();
  let reports = 0;

  for await (const entries of reading.entries) {
    let said = '';
    for (const entry of entries) {
      const { line, value, confidence, firstSeen, compromised } = entry;
      const skip = entry.skip ?? outdated(entry, options);
      const result = skip ? ({ kind: 'rejected', reason: skip } as const) : normalise(value);
      if (result.kind === 'rejected') {
        skipped.add(result.reason, line, value);
        continue;
      }
      const addresses = result.kind === 'domain' && entry.addresses ? normaliseAddresses(entry.addresses) : [];
      const stated = entry.type ?? type ?? needsType(reading, entry);
      if (stated === 'skip') {
        skipped.add('no type', line, value);
        continue;
      }
      staging.add({
        subject: detached(result.subject),
        line,
        type: stated,
        confidence,
        firstSeen,
        addresses,
        compromised,
      });
      if (hash)
        said += `${result.subject} ${stated} ${confidence ?? ''} ${firstSeen ?? ''} ${addresses} ${compromised ? 1 : ''}\n`;
      reports++;
    }
    hash?.update(said);
    signal?.throwIfAborted();
    onProgress?.('Reading', reports + skipped.total);
  }

  const unreadable = skipped.groups.get('not a name or address');
  if (unreadable && reports < LEAST_USABLE * unreadable.count && unreadable.count * 2 > skipped.total) {
    const [example] = unreadable.examples;
    const finding = `it has ${plural(reports, 'usable entry', 'usable entries')} and ${plural(unreadable.count, `unreadable ${reading.unit}`)}`;
    const sample = `${reading.unit} ${example?.line} is "${example?.text}"`;
    throw new Failure(`This is not a list of threats: ${finding} (${sample}); check that it is the right file.`);
  }
  return { reports, skipped };
}

/** A name cut out of a line would keep the whole chunk of the file in memory. Joining makes a copy. */
function detached(text: string): string {
  return [text.charAt(0), text.slice(1)].join('');
}

function outdated({ validUntil, firstSeen }: Entry, { now, notBefore = 0 }: StageOptions): string | undefined {
  if (validUntil !== undefined && validUntil <= now) return 'no longer valid';
  return firstSeen !== undefined && firstSeen < notBefore ? 'too old' : undefined;
}

function needsType(reading: Reading, { line, value }: Entry): never {
  const entry = `${reading.unit} ${line} ("${excerpt(value, 60)}")`;
  throw new Failure(`No threat type is stated for ${entry}; give one with --type ${THREAT_TYPES.join('|')}.`);
}
