import type { Entry } from '../../core/entry.js';
import { LONG_AGO } from '../../core/time.js';

// What a source itself says against one of its entries: that it is innocent, withdrawn, aged out or rated low.
import type { Role } from './roles.js';

export const YES: RegExp = /^(?:true|yes|y|1)$/i;
export const NO: RegExp = /^(?:false|no|n|0)$/i;
const OFF = /^(?:false|no|n|0|off|disabled)$/i;
/** Databases write year 0000 or 0001 for a date that isn't set. */
const NEVER = /^000[01]-/;
const INNOCENT =
  /^(?:benign|legit|legitimate(?: (?!.*(?:compromis|hacked|look)).*)?|clean|safe|(?:known[ _-])?good|fp|harmless|victim|\*original|allow(?:ed)?|(?:white|allow)list(?:ed)?|false[ _-]?positive|not?n?[ _-](?:phish|mal|a threat)\w*)$/i;
const WITHDRAWN = /^(?:removed|deleted|delisted|revoked|withdrawn|retracted|rejected|unblocked)$/i;
const AGED_OUT =
  /^(?:expired|decayed|deprecated|retired|stale|obsolete|archived|inactive|outdated|aged(?:[ _-]?out)?)$/i;
/**
 * A score at or below this share of its scale is too low to list a name. The scoring policy has the same default for
 * hints, which are evidence too weak to count as a source.
 */
const LOW_SCORE = 0.3;

/** The filled cells of a row that have a role. */
export type Cells = (role: Role) => string[];

export interface SourceVerdict {
  isInnocent: boolean;
  isWithdrawn: boolean;
  hasAgedOut: boolean;
  isDetectionOff: boolean;
  /** The score from 0 to 1, if it is too low to list a name. */
  lowScore: number | undefined;
}

/** The top of the scale that some scores are on: 1, 10 or 100. */
export function scaleOf(scores: readonly string[]): number {
  const highest = scores.reduce((most, text) => Math.max(most, Number.parseFloat(text) || 0), 0);
  return [1, 10].find((top) => highest <= top) ?? 100;
}

function shareOf(score: string, scale: number): number {
  if (/^(?:none|very low|info(?:rmational)?)$/i.test(score)) return 0;
  const [, digits, percent, top] = /^(-?\d+(?:[.,]\d+)?) ?(?:(%)|\/ ?(\d+))?$/.exec(score) ?? [];
  const number = Math.max(0, Number(digits?.replace(',', '.')));
  return number / (percent ? 100 : Number(top ?? Math.max(scale, scaleOf([`${number}`]))));
}

/** `verdicts` are the row's labels and statuses, and `scale` is the highest score that the source can give. */
export function sourceVerdict(all: Cells, verdicts: readonly string[], scale: number): SourceVerdict {
  const has = (role: Role, answer: RegExp): boolean => all(role).some((text) => answer.test(text));
  const says = (pattern: RegExp): boolean => verdicts.some((text) => pattern.test(text));
  // If there are several scores, one may measure something else, so the entry is weak only if all of them are low.
  const shares = all('score').map((score) => shareOf(score, scale));
  return {
    isInnocent: has('isThreat', NO) || has('isInnocent', YES) || says(INNOCENT),
    isWithdrawn:
      all('withdrawn').some((text) => !NO.test(text) && !NEVER.test(text)) || has('isCurrent', NO) || says(WITHDRAWN),
    hasAgedOut: has('isDecayed', YES) || has('isValid', NO) || says(AGED_OUT),
    isDetectionOff: has('isDetected', OFF),
    lowScore: shares.length > 0 && shares.every((share) => share <= LOW_SCORE) ? Math.max(...shares) : undefined,
  };
}

/** Lowers or ends an entry as its source's verdict asks. */
export function applyVerdict(entry: Entry, verdict: SourceVerdict): Entry {
  if (verdict.isWithdrawn) entry.revoked = true;
  else if (verdict.isInnocent) entry.skip = 'marked as innocent';
  if (verdict.hasAgedOut) entry.validUntil = LONG_AGO;
  if (verdict.lowScore !== undefined) entry.confidence = Math.min(verdict.lowScore, entry.confidence ?? 1);
  else if (verdict.isDetectionOff) entry.doubt = `${entry.value} (its source has turned detection off)`;
  return entry;
}
