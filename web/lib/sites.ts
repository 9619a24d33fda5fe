import type { AccountRecord, SensorRecord } from '../../src/contract/dashboard/records.js';
import { operationsOf } from './admin.js';
import type { Loaded } from './load.js';

/** The sensors whose alerts an account may read: its own and its customers', or for an operator everyone's. */
export function useSites(account: AccountRecord): Loaded<SensorRecord[]> {
  return operationsOf(account).useOperation('sensors list', {}, 30_000);
}

/** For a select. Two accounts may give their sites one name. */
export function siteOptions(sites: SensorRecord[], account: AccountRecord): Record<string, string> {
  const words = ({ name, email }: SensorRecord): string =>
    email && email !== account.email ? `${name} (${email})` : name;
  return { '': 'All sites', ...Object.fromEntries(sites.map((site) => [site.id, words(site)])) };
}
