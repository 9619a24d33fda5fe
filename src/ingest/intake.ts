import type { Report } from '../core/evidence.js';
import type { Answer, Observations } from '../core/observation.js';
import { DAY, HOUR } from '../core/time.js';
import { evidenceOfSource } from '../store/evidence.js';
import { findSensor, receiptsFor } from '../store/sensors.js';
import { sourceById } from '../store/sources.js';
import type { Sensor, Source } from '../store/tables.js';
import { attribute, countBlocks } from './blocks.js';
import type { Ledger, Step } from './transaction.js';
import { addLinks } from './links.js';
import { submit } from './submit.js';

export const RECEIPTS_KEPT: number = 7 * DAY;
const KEPT_UNAPPROVED = 1000;

/**
 * Applies a sensor's batch once, in one transaction with its receipt. Gives the receipt of the first time,
 * or nothing if the sensor has just been revoked.
 */
export function takeBatch(
  ledger: Ledger,
  sensorId: string,
  batchId: string,
  { reports, blocks, answers }: Observations,
  answer: string,
): Promise<string | undefined> {
  return ledger.writeTogether(reports.length + blocks.length + answers.length, async (step) => {
    const { session, now } = step;
    const sensor = await findSensor(session, 'id', sensorId);
    const source = sensor && (await sourceById(session, sensor.sourceId));
    if (!sensor || !source || source.standing === 'withdrawn') return undefined;
    if (sensor.status === 'pending') return keepUntilApproved(step, sensor, source, reports).then(() => answer);
    const [earlier] = await receiptsFor(session, source.id, batchId, now - RECEIPTS_KEPT);
    if (earlier) return earlier.answer;

    const hour = now - sensor.hourStart < HOUR ? sensor : { hourStart: now, hourListings: 0 };
    const limit = { listings: hour.hourListings, most: sensor.hourlyListings };
    await submit(step, source, reports, limit);
    await countBlocks(step, source.id, blocks);
    await linkAnswers(step, source.id, answers);
    await session.upsert('sensors', [
      { ...sensor, heardAt: now, hourStart: hour.hourStart, hourListings: limit.listings },
    ]);
    await session.upsert('receipts', [{ sourceId: source.id, batchId, answer, at: now }]);
    return answer;
  });
}

/** Anyone can offer a sensor, so until it is approved it moves no count and can store little, not even a receipt. */
async function keepUntilApproved(
  step: Step,
  sensor: Sensor,
  source: Source,
  reports: readonly Report[],
): Promise<void> {
  const kept = await evidenceOfSource(step.session, source.id, undefined, KEPT_UNAPPROVED);
  await submit(step, source, reports.slice(0, KEPT_UNAPPROVED - kept.length));
  await step.session.upsert('sensors', [{ ...sensor, heardAt: step.now }]);
}

async function linkAnswers(step: Step, sourceId: number, answers: readonly Answer[]): Promise<void> {
  const expiresAt = step.now + step.policy.lifetime.link;
  const sightings = (await attribute(step, answers)).flatMap(([{ addresses, seenAt }, { domain }]) =>
    addresses.map((address) => ({ domain, address, sourceId, tied: 0 as const, lastSeen: seenAt, expiresAt })),
  );
  await addLinks(step, sightings);
}
