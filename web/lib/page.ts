import type { AccountRecord, PersonRecord, Site } from '../../src/contract/dashboard/records.js';
import { BASE, type Place } from './router.js';

export interface PageProps extends Place {
  site: Site;
}

/** For the pages that need a sign-in. */
export interface PersonPageProps extends PageProps {
  person: PersonRecord;
}

/** For the pages that also need a role in an account. */
export interface AccountPageProps extends PersonPageProps {
  account: AccountRecord;
}

/** The address to put in lines that are pasted elsewhere. */
export function serviceUrl(site: Site): string {
  return site.url ?? BASE;
}
