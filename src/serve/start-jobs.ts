import { setTimeout as sleep } from 'node:timers/promises';
import { AppealMailer } from '../access/appeal-mail.js';
import { dropOldAudit } from '../access/audit.js';
import { CampaignSchedule } from '../consumers/campaigns.js';
import { followWatches } from '../consumers/watches.js';
import type { Dispatcher } from '../consumers/webhooks/dispatcher.js';
import { DAY, HOUR, MINUTE, SECOND } from '../core/time.js';
import { isFilingDue } from '../ingest/file-subjects.js';
import type { BackgroundTasks } from '../jobs/background.js';
import { certainTime, noteRunningTime } from '../jobs/certain-time.js';
import type { Dependencies } from '../jobs/dependencies.js';
import { MAINTENANCE, type MaintenanceJob } from '../jobs/maintenance.js';
import { expireEntries } from '../operations/admin/profile-entries.js';
import { AlertMailer } from '../operations/mail/alert-mail.js';
import { outages, resolverNotices, tellOfFaults } from '../operations/mail/fault-mail.js';
import { MatchMailer } from '../operations/mail/match-mail.js';
import { Postbox } from '../operations/mail/postbox.js';
import { dropOldAppeals } from '../operations/review.js';
import { allFeeds } from '../store/feeds.js';
import { dropKeysEndedBefore } from '../store/keys.js';
import { dropRevokedSensorsUnheardSince } from '../store/sensors.js';
import { dropEndedSignIns } from '../store/sign-ins.js';
import { unscannedWatches } from '../store/watches.js';
import type { Services } from './http/services.js';

const DEAD_CREDENTIALS_KEPT: number = 90 * DAY;

/** Starts the service's periodic jobs. Some run on every node, and the rest run only on the leader. */
export function startJobs(
  { ingest, quotas, billing, leadership, clock, sendMail, contact, ownUrl, log }: Services,
  background: BackgroundTasks,
  webhooks: Dispatcher,
  { jobs }: Dependencies,
): void {
  jobs.every(SECOND / 2, 'saving request counts', () => quotas.save(clock()));
  jobs.every(SECOND, 'choosing a leader', () => leadership.hold());

  const lead = jobs.when(() => leadership.hold());
  for (const job of Object.keys(MAINTENANCE) as MaintenanceJob[])
    lead(SECOND / 2, job, async () => (await MAINTENANCE[job].isDue(ingest)) && background.run('maintenance', job));
  lead(
    SECOND,
    "filing sensors' names",
    async () => (await isFilingDue(ingest.store)) && background.run('fileSubjects', undefined),
  );
  lead(SECOND / 2, "ending profiles' entries", () => expireEntries(ingest.store, clock()));
  lead(SECOND / 2, 'matching watches', (signal) => followWatches(ingest, signal));
  lead(
    2 * SECOND,
    'searching for new watches',
    async () => (await unscannedWatches(ingest.store)).length > 0 && background.run('scanForWatches', undefined),
  );
  const campaigns = new CampaignSchedule(ingest, () => background.run('learnCampaigns', undefined));
  lead(2 * SECOND, 'learning campaigns', () => campaigns.turn());
  lead(SECOND / 2, 'sending webhooks', (signal) => webhooks.startDue(signal));
  let countedAt = performance.now();
  lead(MINUTE, 'counting the time that has passed', async () => {
    // The time is capped, so that a new leader doesn't count again the time that the previous leader counted.
    const ran = Math.min(performance.now() - countedAt, 2 * MINUTE);
    countedAt = performance.now();
    await noteRunningTime(ingest, ran);
  });
  lead(10 * MINUTE, 'retention', async (signal) => {
    // Wait a minute first, so that retention doesn't compete with the work of starting up.
    await sleep(MINUTE, undefined, { signal });
    const now = await certainTime(ingest);
    await quotas.dropHistory(now);
    await background.run('retention', undefined);
    await ingest.store.write(async (session) => {
      for (const drop of [dropEndedSignIns, dropOldAppeals, dropOldAudit]) await drop(session, now);
      for (const drop of [dropKeysEndedBefore, dropRevokedSensorsUnheardSince])
        await drop(session, now - DEAD_CREDENTIALS_KEPT);
    });
  });
  lead(HOUR, 'counting what feeds are worth', async (signal) => {
    await sleep(2 * MINUTE, undefined, { signal });
    if ((await allFeeds(ingest.store)).length > 0) await background.run('recountFeeds', undefined);
  });
  if (sendMail) {
    const mailer = new AppealMailer({ store: ingest.store, clock, sendMail, contact, warn: (text) => log.warn(text) });
    lead(5 * SECOND, 'telling appellants', (signal) => mailer.tellAll(signal));
    const postbox = new Postbox(ingest.store, clock, ownUrl(), sendMail, (text) => log.warn(text));
    const alertMailer = new AlertMailer(postbox);
    lead(SECOND, 'mailing alerts', (signal) => alertMailer.tellAll(signal));
    const matchMailer = new MatchMailer(postbox);
    lead(SECOND / 2, 'mailing watch matches', (signal) => matchMailer.tellAll(signal));
    // After the service's own outage, give sensors and feeds time to recover before reporting them as faulty.
    const startedAt = clock();
    lead(
      10 * SECOND,
      'mailing faults',
      async (signal) =>
        Math.abs(clock() - startedAt) > 10 * MINUTE && tellOfFaults(postbox, await outages(postbox), signal),
    );
    lead(5 * SECOND, "mailing the resolver's notices", async (signal) =>
      tellOfFaults(postbox, await resolverNotices(postbox), signal),
    );
  }
  if (billing) lead(6 * HOUR, 'checking subscriptions', (signal) => billing.refreshAll(signal));
}
