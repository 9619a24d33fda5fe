import type { Format } from './format.js';
import { readLines, type Said } from '../lists/line-list.js';
import { readPlainLine } from '../lists/plain.js';

/** Maltrail's trails are names, addresses and URLs, with paths and regular expressions between them. */
export const maltrail: Format = {
  name: 'maltrail',
  unit: 'line',
  detect: (sample) => /^#.*maltrail developers/i.test(sample.lines[0] ?? ''),
  read: (text) =>
    readLines(
      text,
      (line): Said => (/^[^/#]*[\\^$[({]/.test(line) ? { skip: 'regular expression' } : readPlainLine(line)),
    ),
};
