import type { AccountRecord, SensorRecord } from '../../src/contract/dashboard/records.js';
import { operationsOf } from './admin.js';
import type { Loaded } from './load.js';

/** Loads the sensors whose alerts an account may read: its own and its customers'. An admin gets every sensor. */
export function useSites(account: AccountRecord): Loaded<SensorRecord[]> {
  return operationsOf(account).useOperation('sensors list', {}, 30_000);
}

/** Returns sites as options for a select. Another account's site shows its owner, because site names can repeat. */
export function siteOptions(sites: SensorRecord[], account: AccountRecord): Record<string, string> {
  const words = ({ name, email }: SensorRecord): string =>
    email && email !== account.email ? `${name} (${email})` : name;
  return { '': 'All sites', ...Object.fromEntries(sites.map((site) => [site.id, words(site)])) };
}
