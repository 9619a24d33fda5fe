import type { AccountRecord, PersonRecord, Site } from '../../src/contract/dashboard/records.js';
import { BASE, type Place } from './router.js';

export interface PageProps extends Place {
  site: Site;
}

/** For the pages that need a sign-in. */
export interface PersonPageProps extends PageProps {
  person: PersonRecord;
}

/** For the pages that need both a sign-in and a role in an account. */
export interface AccountPageProps extends PersonPageProps {
  account: AccountRecord;
}

/** Returns the service's URL for use in commands and config lines that the user pastes elsewhere. */
export function serviceUrl(site: Site): string {
  return site.url ?? BASE;
}
