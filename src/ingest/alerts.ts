import { URGENT, urgencyOf } from '../core/alert.js';
import type { Audience } from '../core/audience.js';
import { distinct, groupBy } from '../core/collections.js';
import { isSoft } from '../core/hold.js';
import type { Device, Hit, Observations, Withheld } from '../core/observation.js';
import { DAY, floorTo, NEVER } from '../core/time.js';
import type { NewBlockedLookup } from '../store/activity.js';
import { addBlockedLookups } from '../store/activity.js';
import { OPERATOR, sensorAlertsSince, sensorTotals } from '../store/alerts.js';
import { doubtWidelyBlocked } from '../store/doubts.js';
import { guardFor } from '../store/guard-rules.js';
import { findProfile } from '../store/profiles.js';
import type { Session } from '../store/store.js';
import type { Alert, SensorDay } from '../store/tables/alerts.js';
import type { Sensor } from '../store/tables/sensors.js';
import type { SiteList } from './site-list.js';
import { siteListOf } from './site-list.js';
import type { Transaction } from './transaction.js';

/**
 * The most alerts that one sensor can open in a day, so that a stolen token can't fill the store. Urgent alerts are
 * counted separately, against the same limit.
 */
const MOST_A_DAY = 20_000;
const MOST_CLIENTS_COUNTED = 10_000;
const MOST_CLIENTS_NAMED = 100;
const NEWLY_LISTED: number = 7 * DAY;

const WITHHELD = { domain: '', type: '', basis: '[]', urgency: URGENT, outcome: 'withheld' } as const;

type Found = { hit: Hit; listedAt: number } & Pick<Alert, 'domain' | 'type' | 'basis' | 'urgency'>;

/** Adds a batch to its site's alerts and counts. `audience` is the list that the sensor reads. */
export async function raiseAlerts(
  transaction: Transaction,
  sensor: Sensor,
  audience: Audience,
  { blocks, hits, withheld }: Observations,
): Promise<void> {
  const { session, now } = transaction;
  if (hits.length + blocks.length === 0 && !withheld) return;
  const blocked = blocks.map(({ seenAt, ...block }) => ({
    ...block,
    outcome: 'blocked' as const,
    firstSeen: seenAt,
    lastSeen: seenAt,
  }));
  const list = await siteListOf(session, sensor, audience, [...hits, ...blocked]);
  // A detector knows only the built-in popular sites. The guard here also has the operator's lists and allows.
  const guard = await guardFor(
    session,
    distinct(hits.flatMap(({ outcome, domain }) => (outcome === 'detected' ? domain : []))),
  );
  const isFalseAlarm = ({ outcome, domain }: Hit): boolean => {
    const hold = outcome === 'detected' ? guard.check(domain) : undefined;
    return hold !== undefined && !isSoft(hold);
  };
  const found = hits.flatMap((hit) => (isFalseAlarm(hit) ? undefined : alertFor(hit, list)) ?? []);
  const domains = distinct(['', ...found.map(({ domain }) => domain)]);
  const open = new Map(
    (await sensorAlertsSince(session, sensor.id, domains, now - DAY))
      .filter((alert) => alert.audience === audience)
      .map((alert) => [`${alert.domain} ${alert.outcome}`, alert]),
  );
  const site = { sensorId: sensor.id, owner: sensor.accountId ?? OPERATOR, audience };
  const newAlert = (about: Pick<Alert, 'domain' | 'type' | 'basis' | 'urgency' | 'outcome'>): Alert => ({
    ...{ id: ++transaction.state.lastAlertId, ...site, ...about, createdAt: now, firstSeen: NEVER, lastSeen: 0 },
    ...{ count: 0, domainCount: 0, clientCount: 0, clientNumbers: '[]', clients: '[]', devices: '[]', handled: 0 },
  });

  const days: SensorDay[] = [];
  const count = (counter: SensorDay['counter'], time: number, amount: number): unknown =>
    days.push({ sensorId: sensor.id, day: floorTo(time, DAY), counter, amount });
  const room = await roomToday(session, sensor, now);
  const changed: Alert[] = [];
  const unnamed: Withheld[] = withheld ? [withheld] : [];
  for (const [key, group] of groupBy(found, ({ domain, hit }) => `${domain} ${hit.outcome}`)) {
    const {
      hit: { outcome },
      listedAt: _listedAt,
      ...about
    } = group[0] as Found;
    const own = group.map(({ hit }) => hit);
    const kind = about.urgency >= URGENT ? 'urgent' : 'minor';
    if (!open.has(key)) {
      if (room[kind]-- <= 0) {
        unnamed.push(countsOf(own));
        continue;
      }
      // The monthly summary counts an alert on the day of its lookup. The daily limit counts it on the day it arrives.
      count(`alerts:${outcome}`, Math.min(now, ...own.map(({ lastSeen }) => lastSeen)), 1);
      count(kind, now, 1);
    }
    changed.push(withHits(open.get(key) ?? newAlert({ ...about, outcome }), own));
  }
  if (unnamed.length > 0) changed.push(unnamed.reduce(withWithheld, open.get(' withheld') ?? newAlert(WITHHELD)));
  await session.upsert('alerts', changed);
  if (!sensor.isResolver) await noteActivity(session, sensor, found);

  for (const block of blocked) {
    const threat = list.listingFor(block);
    if (threat) count(`blocks:${threat.type}`, block.lastSeen, block.count);
  }
  if (days.some(({ counter }) => counter.startsWith('blocks:')) || found.some(({ hit }) => hit.outcome === 'blocked'))
    transaction.state.hasBlocked = 1;
  await session.upsert('sensorDays', days, 'amount');
  const newlyListed = found.filter(({ hit, listedAt }) => hit.outcome === 'blocked' && listedAt > now - NEWLY_LISTED);
  await doubtWidelyBlocked(session, distinct(newlyListed.map(({ domain }) => domain)), now - NEWLY_LISTED, now);
}

/** Adds a site's blocks to its profile's Activity page. The server's own resolver writes to that page directly. */
async function noteActivity(session: Session, { profileId }: Sensor, found: readonly Found[]): Promise<void> {
  const blocked = found.filter(({ hit }) => hit.outcome === 'blocked');
  const profile = profileId && blocked.length > 0 ? await findProfile(session, profileId) : undefined;
  const lookups = blocked.map(({ domain, type, hit }): NewBlockedLookup => {
    const device = hit.devices.length === 1 ? hit.devices[0] : undefined;
    return {
      ...{ domain, address: device?.address ?? '', deviceName: device?.name ?? '', type: type || null },
      ...{
        reason: hit.isByAddress ? 'address' : 'listed',
        via: hit.isByAddress ? '' : domain,
        count: hit.count,
        lastAt: hit.lastSeen,
      },
    };
  });
  if (profile) await addBlockedLookups(session, profile, lookups);
}

function alertFor(hit: Hit, list: SiteList): Found | undefined {
  const threat = hit.isByAddress ? undefined : list.listingFor(hit);
  if (threat && hit.outcome === 'reached' && list.fellBetweenListings(hit, threat))
    return alertFor({ ...hit, outcome: 'earlier' }, list);
  // A detected name that has since been listed needs no alert here, because the sensor will search its history for the
  // name and report those lookups.
  const isDetected = hit.outcome === 'detected';
  if (isDetected ? threat || list.hasEntry(hit.domain) : !threat && !hit.isByAddress) return undefined;
  const type = threat?.type ?? hit.type;
  const urgency = type && urgencyOf(type, hit.outcome);
  if (!type || !urgency) return undefined;
  return {
    hit,
    domain: threat?.value ?? hit.domain,
    type,
    basis: threat?.basis ?? '[]',
    urgency,
    listedAt: threat?.listedAt ?? 0,
  };
}

function countsOf(hits: readonly Hit[]): Withheld {
  return {
    domainCount: 1,
    count: hits.reduce((sum, { count }) => sum + count, 0),
    clientCount: distinct(hits.flatMap(({ clientNumbers }) => clientNumbers)).length,
    firstSeen: Math.min(...hits.map(({ firstSeen }) => firstSeen)),
    lastSeen: Math.max(...hits.map(({ lastSeen }) => lastSeen)),
  };
}

/**
 * Adds to a `withheld` alert. Clients without a name can't be matched between batches, so the alert keeps the largest
 * count of clients instead of the sum.
 */
function withWithheld(alert: Alert, more: Withheld): Alert {
  return {
    ...alert,
    count: alert.count + more.count,
    domainCount: alert.domainCount + more.domainCount,
    clientCount: Math.max(alert.clientCount, more.clientCount),
    firstSeen: Math.min(alert.firstSeen, more.firstSeen),
    lastSeen: Math.max(alert.lastSeen, more.lastSeen),
    handled: 0,
  };
}

async function roomToday(session: Session, { id }: Sensor, now: number): Promise<Record<'urgent' | 'minor', number>> {
  const totals = await sensorTotals(session, [id], [floorTo(now, DAY), now + 1]);
  const roomFor = (kind: string): number => MOST_A_DAY - (totals.find(({ counter }) => counter === kind)?.amount ?? 0);
  return { urgent: roomFor('urgent'), minor: roomFor('minor') };
}

/**
 * Adds all the hits in one step, because an alert's clients are slow to unpack and a batch may have thousands of hits.
 */
function withHits(alert: Alert, hits: readonly Hit[]): Alert {
  const joined = (stored: string, more: unknown[], most: number): unknown[] =>
    distinct([...JSON.parse(stored), ...more]).slice(0, most);
  const shared = hits.flatMap((hit) => hit.devices);
  const numbers = joined(
    alert.clientNumbers,
    hits.flatMap((hit) => hit.clientNumbers),
    MOST_CLIENTS_COUNTED,
  );
  const clients = joined(
    alert.clients,
    shared.map(({ address }) => address),
    MOST_CLIENTS_NAMED,
  );
  const named: Device[] = [...JSON.parse(alert.devices), ...shared.filter(({ name }) => name)];
  const devices = [...new Map(named.map((device) => [`${device.address} ${device.name}`, device])).values()];
  const count = hits.reduce((sum, hit) => sum + hit.count, alert.count);
  return {
    ...alert,
    count: Math.min(count, Number.MAX_SAFE_INTEGER),
    clientCount: Math.max(numbers.length, clients.length),
    clientNumbers: JSON.stringify(numbers),
    clients: JSON.stringify(clients),
    devices: JSON.stringify(devices.slice(0, MOST_CLIENTS_NAMED)),
    firstSeen: Math.min(alert.firstSeen, ...hits.map((hit) => hit.firstSeen)),
    lastSeen: Math.max(alert.lastSeen, ...hits.map((hit) => hit.lastSeen)),
    handled: 0,
  };
}
