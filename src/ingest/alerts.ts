import { urgencyOf } from '../core/alert.js';
import { type Audience, isFor } from '../core/audience.js';
import { addTo, distinct, groupBy } from '../core/collections.js';
import { lineageOf } from '../core/domain.js';
import type { Hit, Observations } from '../core/observation.js';
import { Overlay } from '../core/overlay.js';
import { words } from '../core/text.js';
import { DAY, floorTo } from '../core/time.js';
import { OPERATOR, sensorAlertsSince, sensorTotals } from '../store/alerts.js';
import { doubtWidelyBlocked } from '../store/doubts.js';
import { entriesAt, findProfile } from '../store/profiles.js';
import type { Session } from '../store/store.js';
import type { Alert, SensorDay } from '../store/tables/alerts.js';
import type { Sensor } from '../store/tables/sensors.js';
import type { Threat } from '../store/tables/threats.js';
import { activeThreats } from '../store/threats.js';
import type { Transaction } from './transaction.js';

/** For each sensor, so that a stolen token can't fill the store. */
const MOST_A_DAY = 20_000;
const MOST_CLIENTS_COUNTED = 10_000;
const MOST_CLIENTS_NAMED = 100;
const NEWLY_LISTED: number = 7 * DAY;

/** The list that a sensor's site uses. */
interface SiteList {
  nearest(domain: string): Threat | undefined;
  overlay: Overlay;
}

type Found = { hit: Hit } & Pick<Alert, 'domain' | 'type' | 'basis' | 'urgency'>;

/** Adds a batch to its site's alerts and counts. `audience` is the list that the sensor reads. */
export async function raiseAlerts(
  transaction: Transaction,
  sensor: Sensor,
  audience: Audience,
  observations: Observations,
): Promise<void> {
  const { session, now, state } = transaction;
  const { blocks, hits = impliedHits(observations) } = observations;
  if (hits.length + blocks.length === 0) return;
  const list = await listOf(session, sensor, audience, [...hits, ...blocks]);
  const counts = new Map<SensorDay['counter'], number>();
  const found = hits.flatMap((hit) => alertFor(hit, list) ?? []);
  const open = new Map(
    (await sensorAlertsSince(session, sensor.id, distinct(found.map(({ domain }) => domain)), now - DAY))
      .filter((alert) => alert.audience === audience)
      .map((alert) => [`${alert.domain} ${alert.outcome}`, alert]),
  );
  let room = MOST_A_DAY - (await alertsToday(session, sensor, now));
  const changed: Alert[] = [];
  for (const [key, group] of groupBy(found, ({ domain, hit }) => `${domain} ${hit.outcome}`)) {
    let alert = open.get(key);
    if (!alert) {
      if (room-- <= 0) continue;
      const { hit, ...about } = group[0] as Found;
      addTo(counts, `alerts:${hit.outcome}`);
      const site = { sensorId: sensor.id, owner: sensor.accountId ?? OPERATOR, audience };
      const { outcome, firstSeen, lastSeen } = hit;
      const empty = { count: 0, clientCount: 0, clientNumbers: '[]', clients: '[]', handled: 0 } as const;
      alert = { id: ++state.lastAlertId, ...site, ...about, ...empty, outcome, firstSeen, lastSeen, createdAt: now };
    }
    const own = group.map(({ hit }) => hit);
    changed.push(withHits(alert, own));
  }
  await session.upsert('alerts', changed);

  const days = new Map([[floorTo(now, DAY), counts]]);
  for (const { domain, count, seenAt } of blocks) {
    const [threat, day] = [list.nearest(domain), floorTo(seenAt, DAY)];
    const own = days.get(day) ?? new Map();
    if (threat) addTo(own, `blocks:${threat.type}`, count);
    days.set(day, own);
  }
  const rows = [...days].flatMap(([day, own]) =>
    [...own].map(([counter, amount]) => ({ sensorId: sensor.id, day, counter, amount })),
  );
  await session.upsert('sensorDays', rows, 'amount');

  const isNew = (domain: string): boolean => (list.nearest(domain)?.listedAt ?? 0) > now - NEWLY_LISTED;
  const blocked = changed.filter(({ outcome, domain }) => outcome === 'blocked' && isNew(domain));
  await doubtWidelyBlocked(
    session,
    blocked.map(({ domain }) => domain),
    now - NEWLY_LISTED,
    now,
  );
}

/** A sensor that sends no hits still tells of blocks and answers, though not how many clients they were for. */
function impliedHits({ blocks, answers }: Observations): Hit[] {
  return [
    ...blocks.map((block) => ({ ...block, outcome: 'blocked' as const })),
    ...answers.map((answer) => ({ ...answer, count: 1, outcome: 'reached' as const })),
  ].map(({ domain, outcome, count, seenAt }) => ({
    ...{ domain, outcome, count, clientNumbers: [], clients: [] },
    ...{ firstSeen: seenAt, lastSeen: seenAt },
  }));
}

async function listOf(
  session: Session,
  { profileId }: Sensor,
  audience: Audience,
  items: readonly { domain: string }[],
): Promise<SiteList> {
  const profile = profileId ? await findProfile(session, profileId) : undefined;
  const overlay = profile ? new Overlay('', await entriesAt(session, profile.id, profile.seq)) : Overlay.NONE;
  const isWanted = ({ audiences, domain, type, confidence }: Threat): boolean =>
    isFor(audiences, audience) &&
    !overlay.hides(domain, false) &&
    (!profile?.types || words(profile.types).includes(type)) &&
    confidence + 1e-9 >= (profile?.minConfidence ?? 0);
  const threats = await activeThreats(session, distinct(items.flatMap(({ domain }) => lineageOf(domain))));
  const listed = new Map(threats.filter(isWanted).map((threat) => [threat.domain, threat]));
  return { overlay, nearest: (domain) => listed.get(lineageOf(domain).find((name) => listed.has(name)) ?? '') };
}

function alertFor(hit: Hit, list: SiteList): Found | undefined {
  const threat = list.nearest(hit.domain);
  // Once a detected name is listed, the sensor finds its lookups by looking back.
  const isDetected = hit.outcome === 'detected';
  if (isDetected ? threat || list.overlay.hides(hit.domain, true) : !threat) return undefined;
  const type = threat?.type ?? hit.type;
  const urgency = type && urgencyOf(type, hit.outcome);
  return type && urgency
    ? { hit, domain: threat?.domain ?? hit.domain, type, basis: threat?.basis ?? '[]', urgency }
    : undefined;
}

/** All at once, since an alert's clients are slow to unpack and a batch may have thousands of hits for it. */
function withHits(alert: Alert, hits: readonly Hit[]): Alert {
  const joined = (field: 'clientNumbers' | 'clients', most: number): unknown[] =>
    distinct([...JSON.parse(alert[field]), ...hits.flatMap<unknown>((hit) => hit[field])]).slice(0, most);
  const numbers = joined('clientNumbers', MOST_CLIENTS_COUNTED);
  const clients = joined('clients', MOST_CLIENTS_NAMED);
  const count = hits.reduce((sum, hit) => sum + hit.count, alert.count);
  return {
    ...alert,
    count: Math.min(count, Number.MAX_SAFE_INTEGER),
    clientCount: Math.max(numbers.length, clients.length),
    clientNumbers: JSON.stringify(numbers),
    clients: JSON.stringify(clients),
    firstSeen: Math.min(alert.firstSeen, ...hits.map((hit) => hit.firstSeen)),
    lastSeen: Math.max(alert.lastSeen, ...hits.map((hit) => hit.lastSeen)),
    handled: 0,
  };
}

async function alertsToday(session: Session, { id }: Sensor, now: number): Promise<number> {
  const totals = await sensorTotals(session, [id], [floorTo(now, DAY), now + 1]);
  return totals.reduce((sum, { counter, amount }) => sum + (counter.startsWith('alerts:') ? amount : 0), 0);
}
