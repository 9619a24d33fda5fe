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
/** In bytes. With the store's own overhead, an unapproved sensor then takes under 2 MB. */
const ROOM_UNAPPROVED = 600_000;

/**
 * Applies a sensor's batch once, in one transaction with its receipt. Gives the receipt of the first time,
 * or nothing if the sensor has just been revoked.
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
  // Near the limit, each report has to be weighed against what is left of it.
  if (limit.listings + reports.length > limit.most) return void (await judgeEach(reports));
  const { copied } = await storeReports(transaction, source, reports, judgeEach);
  limit.listings += copied;
}

/** A name that a device asked for is a candidate. A customer's watches also see what its own sensors report, which the log doesn't show. */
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

/** A clock that is set back never makes the hour last longer, and one that is only a little behind doesn't end it. */
function currentHour({ hourStart, hourListings }: Sensor, now: number): Pick<Sensor, 'hourStart' | 'hourListings'> {
  if (Math.abs(now - hourStart) >= HOUR) return { hourStart: now, hourListings: 0 };
  return { hourStart: Math.min(hourStart, now), hourListings };
}

/** Anyone can offer a sensor, so until it is approved it moves no count and can store little, not even a receipt. */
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

/** An answer that belongs to a name on the internal list alone must not show that the name is listed. */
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
