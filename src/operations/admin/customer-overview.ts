import type { OperationOutput } from '../../contract/admin/index.js';
import { URGENT } from '../../core/alert.js';
import { distinct, groupBy } from '../../core/collections.js';
import { HOUR, MINUTE } from '../../core/time.js';
import { isUpToDate } from '../../publish/profiles/view.js';
import { accountsById } from '../../store/accounts.js';
import { allowRequestsOf } from '../../store/activity.js';
import { alertsOfAccounts, countOpenAlerts } from '../../store/alerts.js';
import type { OwnedProfile } from '../../store/profiles.js';
import { allProfiles, fetchesOfProfiles } from '../../store/profiles.js';
import { allSensors } from '../../store/sensors.js';
import { readState } from '../../store/state.js';
import type { Session } from '../../store/store.js';
import type { Account } from '../../store/tables/access.js';
import type { ProfileFetch } from '../../store/tables/profiles.js';
import { healthOf } from '../sensors.js';

// Summarises the alerts, sensors and resolvers of each of a provider's customers.

type CustomerRecord = OperationOutput<'customers list'>[number];

/**
 * How long a resolver may have an old list before it counts as behind. Many programs download a list only once a day.
 */
const USUAL_LAG: Record<ProfileFetch['way'], number> = { transfer: 10 * MINUTE, list: 25 * HOUR };

/** The reasons why a customer needs attention, the most pressing first. */
const CONCERNS = ['urgent_alerts', 'silent_sensors', 'resolvers_behind', 'open_alerts', 'allow_requests'] as const;

/** Returns a summary of each customer, with the customers that need attention first. */
export async function overviewOf(
  session: Session,
  customers: readonly Account[],
  now: number,
): Promise<CustomerRecord[]> {
  const ids = customers.map(({ id }) => id);
  const state = await readState(session);
  const providers = await accountsById(session, distinct(customers.flatMap(({ providerId }) => providerId ?? [])));
  const everyProfile = await allProfiles(session, ids);
  const profiles = groupBy(everyProfile, ({ accountId }) => accountId);
  const sensors = groupBy(await allSensors(session, ids), ({ accountId }) => accountId);
  const alerts = groupBy(await countOpenAlerts(session, alertsOfAccounts(customers), URGENT), ({ owner }) => owner);
  const fetches = groupBy(
    await fetchesOfProfiles(
      session,
      everyProfile.map(({ id }) => id),
    ),
    ({ profileId }) => profileId,
  );
  const requests = groupBy(await allowRequestsOf(session), ({ profileId }) => profileId);

  const records = customers.map(({ id, email, name, providerId }): CustomerRecord => {
    const own = profiles.get(id) ?? [];
    const working = (sensors.get(id) ?? []).filter(({ status }) => status !== 'revoked');
    const started = working.filter(({ heardAt }) => heardAt !== null);
    const isBehind = (fetch: ProfileFetch, profile: OwnedProfile): boolean =>
      now - fetch.at > USUAL_LAG[fetch.way] && !isUpToDate(fetch, profile, state);
    const counts = {
      open_alerts: alerts.get(id)?.[0]?.open ?? 0,
      urgent_alerts: alerts.get(id)?.[0]?.urgent ?? 0,
      // The server's own resolver is silent whenever no device uses it, so its silence is not counted as a fault.
      silent_sensors: started.filter((sensor) => !sensor.isResolver && healthOf(sensor, now) !== 'fine').length,
      resolvers_behind: own.flatMap(
        (profile) => fetches.get(profile.id)?.filter((fetch) => isBehind(fetch, profile)) ?? [],
      ).length,
      allow_requests: own.flatMap((profile) => requests.get(profile.id) ?? []).length,
    };
    return {
      ...{
        id,
        email,
        name,
        provider: providers.find((provider) => provider.id === providerId)?.email ?? '',
        ...counts,
      },
      profiles: own.map((profile) => ({ id: profile.id, name: profile.name })),
      pending_sensors: working.filter(({ status }) => status === 'pending').length,
      is_set_up: started.length > 0 || own.some((profile) => fetches.has(profile.id)),
      needs_attention: CONCERNS.some((concern) => counts[concern] > 0),
    };
  });
  const worseFirst = (a: CustomerRecord, b: CustomerRecord): number =>
    CONCERNS.map((concern) => b[concern] - a[concern]).find(Boolean) ?? Number(a.is_set_up) - Number(b.is_set_up);
  return records.sort((a, b) => worseFirst(a, b) || (a.name || a.email).localeCompare(b.name || b.email));
}
