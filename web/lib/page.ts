import type { AccountRecord, PersonRecord, Site } from '../../src/contract/dashboard/records.js';
import { BASE, type Place } from './router.js';

export interface PageProps extends Place {
  site: Site;
}

/** The props of a page that needs a sign-in. */
export interface PersonPageProps extends PageProps {
  person: PersonRecord;
}

/** The props of a page that needs both a sign-in and a role in an account. */
export interface AccountPageProps extends PersonPageProps {
  account: AccountRecord;
}

/** Returns the service's URL for use in commands and config lines that the user pastes elsewhere. */
export function serviceUrl(site: Site): string {
  return site.url ?? BASE;
}
