import { importCandidates } from '../../src/operations/import.js';
import { withList } from '../support/world.js';

export const MONEX = ['qwkzd', 'bnvpr', 'hxjut', 'lmcga', 'tyfoe', 'drsiv'].map((site) => `info-monex.${site}.test`);
export const PATTERN = 'info-monex.*.test';

export function screen(at, lines, options = {}) {
  return withList(lines.join('\n'), (reading) =>
    importCandidates(at.ingest, reading, { source: 'new names', ...options }),
  );
}
