import { peopleWithRole } from '../../access/grants.js';
import { groupBy } from '../../core/collections.js';
import { defang } from '../../core/defang.js';
import { resolverEndpointsIn, resolvesUntil } from '../../core/resolving.js';
import { plural } from '../../core/text.js';
import { DAY, HOUR, isoTime, NEVER } from '../../core/time.js';
import { isStale } from '../../feeds/schedule.js';
import { allowRequestsOf } from '../../store/activity.js';
import { allFeeds } from '../../store/feeds.js';
import { allNotices, mailingOf } from '../../store/mailings.js';
import { allProfiles } from '../../store/profiles.js';
import { allSensors } from '../../store/sensors.js';
import { readState } from '../../store/state.js';
import type { Postbox } from './postbox.js';

/**
 * A sensor that is silent for longer than this is reported. The time allows for a reboot, or for an hourly cron job.
 */
const SILENT_FOR: number = 1.5 * HOUR;
const MOST_NAMED = 50;

export interface Fault {
  subject: string;
  /** Null if the fault should be mailed to the operators. */
  accountId: string | null;
  since: number;
  headline: string;
  remedy: string;
}

export async function outages({ store, clock, url }: Postbox): Promise<Fault[]> {
  const now = clock();
  const silent = (await allSensors(store)).flatMap(
    ({ id, name, accountId, status, checkedInAt, heardAt, isResolver }) =>
      // Skip a sensor that has never reported its health. It may be a user's own program that sends only an occasional
      // batch.
      status === 'approved' && !isResolver && checkedInAt !== null && heardAt !== null && now - heardAt > SILENT_FOR
        ? [
            {
              ...{ subject: id, accountId, since: heardAt },
              headline: `The sensor ${defang(name)} is silent`,
              remedy: `It was last heard at ${isoTime(heardAt)}, and its site gets no alerts meanwhile. Check that it runs, and can reach ${url}.`,
            },
          ]
        : [],
  );
  const stale = (await allFeeds(store))
    .filter((feed) => isStale(feed, now))
    .map(({ sourceId, name, lastGoodAt, createdAt }) => ({
      ...{ subject: `feed ${sourceId}`, accountId: null, since: lastGoodAt ?? createdAt },
      headline: `The feed ${defang(name)} is stale`,
      remedy: `It has had no good pull since ${isoTime(lastGoodAt ?? createdAt)}. The cause, and when its names expire: ${url}/console/feeds`,
    }));
  return [...silent, ...stale];
}

/**
 * Returns the notices about the filtering resolver that an owner must act on: a plan that has ended, and users'
 * requests to allow a name.
 */
export async function resolverNotices({ store, clock, url }: Postbox): Promise<Fault[]> {
  const profiles = await allProfiles(store);
  const hasResolver = resolverEndpointsIn(await readState(store)) !== null;
  const notices = new Map<string, Fault>();
  for (const profile of profiles) {
    const { accountId, planEndedAt } = profile;
    const until = resolvesUntil(profile);
    if (!hasResolver || !planEndedAt || until === NEVER || until <= clock()) continue;
    notices.set(`plan ${accountId}`, {
      ...{ subject: `plan ${accountId}`, accountId, since: planEndedAt },
      headline: 'Your plan has ended, and your networks will stop resolving',
      remedy: `This service answers DNS queries for your profiles until ${isoTime(until)}. Devices that still use it then will reach no site at all. Renew the plan at ${url}/account, or point them at another resolver before then.`,
    });
  }
  const byId = new Map(profiles.map((profile) => [profile.id, profile]));
  for (const [id, requests] of groupBy(await allowRequestsOf(store), ({ profileId }) => profileId)) {
    const { accountId = null, name = '' } = byId.get(id) ?? {};
    notices.set(id, {
      ...{ subject: `requests ${id}`, accountId, since: requests[0]?.askedAt ?? 0 },
      headline: `Someone at ${defang(name)} asks you to allow a blocked name`,
      remedy: `Waiting: ${defang(requests.map(({ domain }) => domain).join(', '))}. Decide at ${url}/activity?id=${id}`,
    });
  }
  return [...notices.values()];
}

/** Mails each fault once. A fault that keeps coming back is mailed at most once a day. */
export async function tellOfFaults(postbox: Postbox, current: readonly Fault[], signal: AbortSignal): Promise<void> {
  const { store, clock } = postbox;
  const told = await allNotices(store);
  const untold = current.filter(({ subject, since }) => (told.get(subject) ?? 0) < Math.min(since, clock() - DAY));
  for (const [accountId, faults] of groupBy(untold, (fault) => fault.accountId)) {
    if (signal.aborted) return;
    const others = faults.length > 1 ? `, and ${plural(faults.length - 1, 'more fault')}` : '';
    const letter = {
      subject: `Reefbell: ${faults[0]?.headline}${others}`,
      paragraphs: faults.slice(0, MOST_NAMED).map(({ headline, remedy }) => `${headline}. ${remedy}`),
    };
    const outcomes: boolean[] = [];
    for (const account of await peopleWithRole(store, accountId, 'technician'))
      if (postbox.reaches(account) && (await mailingOf(store, account.id)).choice !== 'none')
        outcomes.push(await postbox.send(account, letter));
    if (outcomes.includes(true))
      await store.write((session) =>
        session.upsert(
          'notices',
          faults.map(({ subject }) => ({ subject, at: clock() })),
        ),
      );
  }
}
