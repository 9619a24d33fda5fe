import type { AccountRecord, SensorRecord } from '../../src/contract/dashboard/records.js';
import { ADMIN } from './admin.js';
import { ask } from './api.js';
import { type Loaded, usePolled } from './load.js';

/** The sensors whose alerts an account may read: its own, or for an operator everyone's. */
export function useSites({ operator }: AccountRecord): Loaded<SensorRecord[]> {
  return usePolled<SensorRecord[]>(
    `sites ${operator}`,
    () => (operator ? ADMIN.read('sensors list', {}) : ask('GET /app/sensors', {})),
    30_000,
  );
}

/** For a select. Two accounts may give their sites one name. */
export function siteOptions(sites: SensorRecord[], account: AccountRecord): Record<string, string> {
  const words = ({ name, email }: SensorRecord): string =>
    email && email !== account.email ? `${name} (${email})` : name;
  return { '': 'All sites', ...Object.fromEntries(sites.map((site) => [site.id, words(site)])) };
}
