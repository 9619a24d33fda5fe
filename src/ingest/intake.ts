import type { Audience } from '../core/audience.js';
import type { Report } from '../core/claim.js';
import type { Answer, Observations } from '../core/observation.js';
import { DAY, HOUR } from '../core/time.js';
import { addAskedNames } from '../store/asked-names.js';
import { evidenceOfSource } from '../store/evidence.js';
import { findSensor, receiptsFor } from '../store/sensors.js';
import { sourceById } from '../store/sources.js';
import type { Sensor } from '../store/tables/sensors.js';
import type { Source } from '../store/tables/threats.js';
import { hasWatch } from '../store/watches.js';
import { raiseAlerts } from './alerts.js';
import { storeReports } from './alike.js';
import { countBlocks, nearestThreats } from './blocks.js';
import { keepCandidates } from './candidates.js';
import type { Ingest } from './ingest.js';
import type { Judgement } from './judge.js';
import { addLinks, type Sighting } from './links.js';
import { type ListingLimit, submit } from './submit.js';
import type { Transaction } from './transaction.js';
import { noteMatches } from './watches/matches.js';

export const RECEIPTS_KEPT: number = 7 * DAY;
const KEPT_UNAPPROVED = 1000;
/** How many bytes of reports an unapproved sensor may store. With the store's own overhead, that is under 2 MB. */
const ROOM_UNAPPROVED = 600_000;

/**
 * Stores a sensor's batch and its receipt in one transaction. A batch that is sent again gets the first receipt, and is
 * not stored twice. Returns undefined if the sensor has just been revoked.
 */
export function takeBatch(
  ingest: Ingest,
  { id: sensorId, audience }: { id: string; audience: Audience },
  batchId: string,
  observations: Observations,
  answer: string,
): Promise<string | undefined> {
  const { reports, blocks, answers, hits } = observations;
  const size = reports.length + blocks.length + answers.length + hits.length;
  return ingest.transactions.runBatched(size, async (transaction) => {
    const { session, now } = transaction;
    const sensor = await findSensor(session, 'id', sensorId);
    const source = sensor && (await sourceById(session, sensor.sourceId));
    if (!sensor || !source || source.standing === 'withdrawn') return undefined;
    if (sensor.status === 'pending') return keepUntilApproved(transaction, sensor, source, reports).then(() => answer);
    const [earlier] = await receiptsFor(session, source.id, batchId, now - RECEIPTS_KEPT);
    if (earlier) return earlier.answer;

    const hour = currentHour(sensor, now);
    const limit = { listings: hour.hourListings, most: sensor.hourlyListings };
    await submitWithin(transaction, source, reports, limit);
    await countBlocks(transaction, source, blocks);
    await linkAnswers(transaction, source, answers);
    await raiseAlerts(transaction, sensor, audience, observations);
    await noteFindings(transaction, sensor, source, observations);
    await session.upsert('sensors', [
      { ...sensor, heardAt: now, hourStart: hour.hourStart, hourListings: limit.listings },
    ]);
    await session.upsert('receipts', [{ sourceId: source.id, batchId, answer, at: now }]);
    return answer;
  });
}

async function submitWithin(
  transaction: Transaction,
  source: Source,
  reports: readonly Report[],
  limit: ListingLimit,
): Promise<void> {
  const judgeEach = (some: readonly Report[]): Promise<Judgement[]> => submit(transaction, source, some, limit);
  // Near the sensor's hourly limit, reports are judged one by one, because any of them may be the last to fit.
  if (limit.listings + reports.length > limit.most) return void (await judgeEach(reports));
  const { copied } = await storeReports(transaction, source, reports, judgeEach);
  limit.listings += copied;
}

/**
 * Checks the names that devices asked for against the watches. A customer's watches also see the reports of that
 * customer's own sensors, which may never reach the change log.
 */
async function noteFindings(
  { session, now }: Transaction,
  { id: sensorId, accountId }: Sensor,
  source: Source,
  { hits, reports }: Observations,
): Promise<void> {
  const detected = hits.filter(({ outcome }) => outcome === 'detected');
  if (detected.length > 0) {
    await keepCandidates(
      session,
      source,
      detected.map(({ domain }) => ({ domain, internal: 1 })),
      now,
    );
    await addAskedNames(
      session,
      detected.map(({ domain, lastSeen }) => ({ domain, sensorId, lastAt: lastSeen })),
      now,
    );
  }
  if (accountId && reports.length > 0 && (await hasWatch(session, accountId)))
    await noteMatches(
      session,
      reports.map(({ subject }) => subject),
      now,
    );
}

/**
 * Returns the hour in which the sensor's listings are being counted. A clock that is set back can't lengthen the hour,
 * and a clock that is only a little behind doesn't start a new one.
 */
function currentHour({ hourStart, hourListings }: Sensor, now: number): Pick<Sensor, 'hourStart' | 'hourListings'> {
  if (Math.abs(now - hourStart) >= HOUR) return { hourStart: now, hourListings: 0 };
  return { hourStart: Math.min(hourStart, now), hourListings };
}

/**
 * Keeps the reports of a sensor that awaits approval. Anyone can offer a sensor, so such a sensor changes no
 * statistics, gets only a little room, and has no receipts stored.
 */
async function keepUntilApproved(
  transaction: Transaction,
  sensor: Sensor,
  source: Source,
  reports: readonly Report[],
): Promise<void> {
  const kept = await evidenceOfSource(transaction.session, source.id, undefined, KEPT_UNAPPROVED);
  let { pendingBytes } = sensor;
  const fitting = reports.slice(0, KEPT_UNAPPROVED - kept.length).filter((report) => {
    const size = Buffer.byteLength(JSON.stringify(report)) + 2 * report.subject.length;
    if (pendingBytes + size > ROOM_UNAPPROVED) return false;
    pendingBytes += size;
    return true;
  });
  await submit(transaction, source, fitting);
  await transaction.session.upsert('sensors', [{ ...sensor, pendingBytes, heardAt: transaction.now }]);
}

/**
 * Links listed names to the addresses that they resolved to. A link of a name that is only on the internal list must
 * not reveal that listing to the public.
 */
async function linkAnswers(transaction: Transaction, source: Source, answers: readonly Answer[]): Promise<void> {
  const nearest = await nearestThreats(transaction, answers);
  const expiresAt = transaction.now + transaction.policy.lifetime.link;
  const sightings = answers.flatMap(({ domain: asked, addresses, seenAt }) => {
    const link = { sourceId: source.id, audience: source.audience, tied: 0, lastSeen: seenAt, expiresAt } as const;
    const linksTo = (domain: string | undefined, internal: 0 | 1): Sighting[] =>
      domain ? addresses.map((address) => ({ ...link, domain, address, internal })) : [];
    const [forPublic, forInternal] = [nearest(asked, 'public')?.value, nearest(asked, 'internal')?.value];
    return [...linksTo(forPublic, 0), ...linksTo(forInternal === forPublic ? undefined : forInternal, 1)];
  });
  await addLinks(transaction, sightings);
}
