import { parseDate } from '../../core/dates.js';
import type { Format } from '../format.js';
import type { Findings, Said } from './line-list.js';
import { contentOf, readLines } from './line-list.js';
import { readPlainLine } from './plain.js';

// Address feeds that rate each line on their own scale. These formats are used only when named, never detected.

/** This confidence lists an address only if one other source reports it too. */
const NEEDS_A_SECOND = 0.4;

function ratedFormat(name: string, pattern: RegExp, enough: number): Format {
  function readLine(line: string): Said | Findings {
    const [, value, rating, date] = pattern.exec(line) ?? [];
    if (!value) return readPlainLine(line);
    const confidence = Number(rating) < enough ? NEEDS_A_SECOND : undefined;
    return { findings: [{ value, confidence, lastSeen: date ? parseDate(date) : undefined }] };
  }
  return {
    name,
    unit: 'line',
    detect: (sample) => contentOf(sample).some((line) => pattern.test(line)),
    read: (text) => readLines(text, readLine),
  };
}

export const RATED_FORMATS: readonly Format[] = [
  // Each line has an address and the number of lists that include it. IPsum advises blocking at three or more.
  ratedFormat('ipsum', /^([\da-f.:]+)\s+(\d+)$/i, 3),
  // An address or a range, its score from 0 to 100, and when it was last reported.
  ratedFormat('ipthreat', /^([\da-f.:/-]+)\s*#\s*(\d+)(?:\s+(\S+))?/i, 15),
];
