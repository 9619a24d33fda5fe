import { newId, newSensorToken } from '../../access/secrets.js';
import type { Receipt } from '../../contract/reports.js';
import type { SensorOrders } from '../../contract/sensor.js';
import { Missing } from '../../core/failure.js';
import { audienceOf } from '../../core/principal.js';
import type { Ingest } from '../../ingest/ingest.js';
import { takeBatch } from '../../ingest/intake.js';
import { addSensor, HOURLY_LISTINGS, recordHealth } from '../../operations/sensors.js';
import { watchOrders } from '../../operations/watch.js';
import { addBlockedLookups } from '../../store/activity.js';
import { addAskedNames } from '../../store/asked-names.js';
import type { OwnedProfile } from '../../store/profiles.js';
import { findProfile } from '../../store/profiles.js';
import { resolverSensorOf } from '../../store/sensors.js';
import { readState, updateState } from '../../store/state.js';
import type { Sensor } from '../../store/tables/sensors.js';
import { URGENCY, unlistedAmong } from '../../store/unlisted.js';
import { readBatch } from '../http/read-batch.js';
import type { SiteIntake } from './server-site.js';

/** Stores what the node's resolver saw. Each profile's lookups are recorded as coming from a sensor of its account. */
export function siteIntake(ingest: Ingest, showWrites: () => Promise<void>): SiteIntake {
  const { store, clock } = ingest;

  async function sensorFor(profileId: string): Promise<{ sensor: Sensor; profile: OwnedProfile }> {
    const profile = await findProfile(store, profileId);
    if (!profile) throw new Missing(`The profile ${profileId} was removed.`);
    const { name, accountId } = profile;
    const sensor =
      (await resolverSensorOf(store, profileId)) ??
      (await ingest.transactions.run(
        async (transaction) =>
          // Another node may have made the sensor meanwhile. Nobody is ever given its token.
          (await resolverSensorOf(transaction.session, profileId)) ??
          addSensor(transaction, {
            ...{ id: newId('sen'), name: `${name} resolver`, hash: newSensorToken().hash, accountId, profileId },
            ...{ isResolver: 1, status: 'approved', hourlyListings: HOURLY_LISTINGS },
          }),
      ));
    return { sensor, profile };
  }

  return {
    async checkIn(profileId, health): Promise<SensorOrders> {
      const { id, accountId } = (await sensorFor(profileId)).sensor;
      if (health) await recordHealth(ingest, id, health);
      return { id, approved: true, ...(await watchOrders(store, accountId)) };
    },

    async report(profileId, batch): Promise<Receipt> {
      const { sensor, profile } = await sensorFor(profileId);
      // Anyone who knows a profile's resolver id can fake lookups, so only the server's own network supplies evidence.
      const trusted = profile.isLocal ? batch : { ...batch, reports: [], answers: [] };
      const { batchId, observations, receipt } = readBatch(trusted, clock());
      const reader = { id: sensor.id, audience: audienceOf(profile) };
      await takeBatch(ingest, reader, batchId, observations, JSON.stringify(receipt));
      await showWrites();
      return receipt;
    },

    async saveAsked(profileId, lookups): Promise<void> {
      const rows = await unlistedAmong(
        store,
        lookups.map(([domain]) => domain),
      );
      const unlisted = new Set(rows.flatMap(({ value, urgency }) => (urgency === URGENCY.allowed ? [] : value)));
      if (unlisted.size === 0) return;
      const { sensor, profile } = await sensorFor(profileId);
      if (profile.history === 0) return;
      const asked = lookups.flatMap(([domain, lastAt]) =>
        unlisted.has(domain) ? { domain, sensorId: sensor.id, lastAt } : [],
      );
      await store.write((session) => addAskedNames(session, asked, clock()));
    },

    async saveCheckNameBlocked(): Promise<void> {
      if (!(await readState(store)).hasBlocked) await store.write((session) => updateState(session, { hasBlocked: 1 }));
    },

    saveActivity: (blocked) =>
      store.write(async (session) => {
        for (const [profileId, lookups] of blocked) {
          const profile = await findProfile(session, profileId);
          if (profile) await addBlockedLookups(session, profile, lookups);
        }
      }),
  };
}
