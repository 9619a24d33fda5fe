import { hash } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { groupBy } from '../../core/collections.js';
import type { Horizon } from '../../core/horizon.js';
import { KINDS } from '../../core/kinds/index.js';
import type { KindName } from '../../core/kinds/names.js';
import { eventOf, eventUuid, readUuid, serviceUuid, threatUuid } from '../../core/shared-ids.js';
import { COMMENT_START } from '../../core/sharing.js';
import { isoTime, SECOND } from '../../core/time.js';
import { eventsFrom, threatsOfEvent } from '../../store/misp-events.js';
import type { MispEvent } from '../../store/tables/sharing.js';
import type { Threat } from '../../store/tables/threats.js';
import { activeVersions } from '../../store/versions.js';
import { withoutConcealed } from '../concealment.js';
import type { Scope } from '../scope.js';
import { currentOutlook, type Outlook } from './outlook.js';

interface SharedAttribute {
  threat: Threat;
  /** The listing whose UUID the attribute has. */
  first: Threat;
  timestamp: number;
}

const EVENTS_AT_ONCE = 1000;
/** MISP's numbers for "medium" and "completed". */
const THREAT_LEVEL = '2';
const ANALYSIS = '2';

/**
 * An internal event mixes names with different TLP markings, so its attributes are marked and the event itself isn't.
 */
function headingOf({ kind, audience, createdAt, timestamp }: MispEvent, { serviceId }: Outlook): object {
  return {
    Orgc: { name: `Reefbell ${serviceId}`, uuid: serviceUuid(serviceId) },
    Tag: audience === 'public' ? [{ name: 'tlp:clear' }] : [],
    info: `Malicious ${KINDS[kind].sharing.nouns} listed from ${isoTime(createdAt)}`,
    date: isoTime(createdAt).slice(0, 10),
    analysis: ANALYSIS,
    threat_level_id: THREAT_LEVEL,
    timestamp,
  };
}

/** The text of `manifest.json`, in pieces. */
export async function* manifest(scope: Scope, kind: KindName): AsyncGenerator<string> {
  const { session, audience } = scope;
  const outlook = await currentOutlook(scope);
  let separator = '';
  yield '{';
  for (let from: number | undefined = 0; from !== undefined; await nextTurn()) {
    const events: MispEvent[] = await eventsFrom(session, { kind, audience, number: from }, EVENTS_AT_ONCE + 1);
    from = events[EVENTS_AT_ONCE]?.number;
    const entries = events
      .slice(0, EVENTS_AT_ONCE)
      .map(
        (event) =>
          `"${eventUuid(outlook.serviceId, event.number, audience, kind)}":${JSON.stringify(headingOf(event, outlook))}`,
      );
    if (entries.length > 0) yield separator + entries.join(',');
    separator = ',';
  }
  yield '}';
}

/** Returns undefined if the audience has no such event. */
export async function eventFile(
  scope: Scope,
  kind: KindName,
  uuid: string,
  horizon: Horizon,
): Promise<object | undefined> {
  const { session, audience } = scope;
  // Read the event before its threats, so that the event's timestamp is never newer than the attributes sent with it.
  const [event] = await eventsFrom(session, { kind, audience, number: readUuid(uuid)?.number ?? 0 }, 1);
  if (!event || uuid !== eventUuid(scope.replica.state.serviceId, event.number, audience, kind)) return undefined;
  const all = await threatsOfEvent(session, event);
  const attributes = oneWhileListed(all, await withoutConcealed(scope, all, horizon));
  const outlook = await currentOutlook(scope);
  return {
    Event: {
      uuid,
      ...headingOf(event, outlook),
      published: true,
      publish_timestamp: event.timestamp,
      Attribute: attributes.map((attribute) => attributeOf(attribute, outlook)),
    },
  };
}

/**
 * MISP drops a new attribute whose value its event already has, even if the same fetch deletes the old one. So a name
 * that is listed again within an event takes over the UUID of its first listing there.
 */
function oneWhileListed(all: readonly Threat[], shown: readonly Threat[]): SharedAttribute[] {
  const byName = groupBy(all, ({ value }) => value);
  return shown.flatMap((threat) => {
    const listings = byName.get(threat.value) ?? [];
    // MISP accepts a change only if its timestamp is a later second, but a name can end and return within one second.
    const timestamp = listings.reduce(secondAfter, 0);
    if (threat.status === 'active') return { threat, first: listings[0] ?? threat, timestamp };
    return listings.some(({ status }) => status === 'active') ? [] : { threat, first: threat, timestamp };
  });
}

/**
 * Returns the time of a listing's last change, in seconds. If the listing didn't start in a later second than
 * `earlier`, the time is shifted forward as if it had.
 */
function secondAfter(earlier: number, { modifiedAt, listedAt }: Threat): number {
  const shift = Math.max(0, earlier + 1 - Math.floor(listedAt / SECOND));
  return Math.floor((modifiedAt ?? listedAt) / SECOND) + shift;
}

function attributeOf({ threat, first, timestamp }: SharedAttribute, outlook: Outlook): object {
  const { value, type, status } = threat;
  const { context, tlp, validUntil, origins } = outlook.particularsOf(threat);
  const isActive = status === 'active';
  // Values that can change go in the comment, because MISP adds a feed's tags but never removes one.
  const facts = Object.entries({
    type,
    status,
    confidence: isActive && threat.confidence,
    'valid until': validUntil && isoTime(validUntil),
    origins,
    references: context.references.join(' '),
  }).flatMap(([name, value]) => (value ? `${name}: ${value}` : []));
  const families = context.families.map((family) => `misp-galaxy:malpedia="${family}"`);
  return {
    uuid: threatUuid(outlook.serviceId, first, outlook.audience),
    type: KINDS[threat.kind].sharing.mispType(type),
    category: 'Network activity',
    value,
    to_ids: isActive,
    deleted: !isActive,
    timestamp,
    first_seen: isActive ? isoTime(threat.firstSeen) : undefined,
    comment: COMMENT_START + facts.join('; '),
    Tag: [`tlp:${tlp}`, `reefbell:type="${type}"`, ...families, ...context.tags].map((name) => ({ name })),
  };
}

/**
 * Yields the text of `hashes.csv`. MISP uses that file to find a name in a feed that it has cached but not imported.
 */
export async function* hashes({ session, audience, replica }: Scope, kind: KindName): AsyncGenerator<string> {
  const { serviceId } = replica.state;
  for await (const threats of activeVersions(session, [kind], audience)) {
    yield threats
      .map(({ id, value }) => `${hash('md5', value)},${eventUuid(serviceId, eventOf(id), audience, kind)}\n`)
      .join('');
    await nextTurn();
  }
}
