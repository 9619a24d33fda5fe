import { KIND_NAMES, KIND_TITLES } from '../../src/contract/kinds.js';

/** The admin API returns only domains by default. The console asks for URLs and addresses too with this value. */
export const EVERY_KIND: string = KIND_NAMES.join(',');

export const KIND_OPTIONS: Record<string, string> = { '': 'Any', ...KIND_TITLES };

export function valueOfThreat({ value, domain }: { value?: string; domain: string | null }): string {
  return value ?? domain ?? '';
}
