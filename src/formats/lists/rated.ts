import { parseDate } from '../../core/dates.js';
import type { Format } from '../format.js';
import type { Findings, Said } from './line-list.js';
import { contentOf, readLines } from './line-list.js';
import { readPlainLine } from './plain.js';

// Address feeds that rate each line on a scale of their own. They are read so only where the catalogue names them.

/** Enough to list an address together with one other source, and not alone. */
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
  // An address, and how many lists have it. IPsum's own advice is to block from three on.
  ratedFormat('ipsum', /^([\da-f.:]+)\s+(\d+)$/i, 3),
  // An address or a range, its score from 0 to 100, and when it was last reported.
  ratedFormat('ipthreat', /^([\da-f.:/-]+)\s*#\s*(\d+)(?:\s+(\S+))?/i, 15),
];
