import type { AlertRecord, AlertsPage } from '../contract/alerts.js';
import { contextOf, readBasis } from '../core/basis.js';
import { groupBy } from '../core/collections.js';
import type { Context } from '../core/context.js';
import type { Cursor } from '../core/cursor.js';
import { Missing } from '../core/failure.js';
import type { Device } from '../core/observation.js';
import type { Principal } from '../core/principal.js';
import { excerpt } from '../core/text.js';
import { isoTime } from '../core/time.js';
import { type AlertReader, alertsAfter, alertsOfAccounts, EVERY_ALERT, type NamedAlert } from '../store/alerts.js';
import { cursorAt, isInHistory } from '../store/marks.js';
import { allSources } from '../store/sources.js';
import type { Session } from '../store/store.js';
import { isShown } from './scope.js';

export type ShownAlert = NamedAlert & { context: Context };

const TIME_DIGITS = 9;

/** An operator may read everyone's alerts. Any other account may read only the alerts of its own sensors. */
export function alertReaderFor({
  accountId,
  isOperator,
  audience,
}: Pick<Principal, 'accountId' | 'isOperator' | 'audience'>): AlertReader {
  return isOperator ? EVERY_ALERT : alertsOfAccounts([{ id: accountId ?? '', operator: 0, audience }]);
}

/**
 * Adds each alert's context, such as families and tags. Sources that the alert's audience may no longer see are left
 * out.
 */
export async function withContext(session: Session, alerts: readonly NamedAlert[]): Promise<ShownAlert[]> {
  const sources = new Map((alerts.length > 0 ? await allSources(session) : []).map((source) => [source.id, source]));
  return alerts.map((alert) => ({
    ...alert,
    context: contextOf(readBasis(alert.basis).filter(({ source }) => isShown(sources.get(source), alert.audience))),
  }));
}

export function devicesOf(alert: Pick<NamedAlert, 'clients' | 'devices'>): Device[] {
  const named = groupBy<Device, string>(JSON.parse(alert.devices), ({ address }) => address);
  return (JSON.parse(alert.clients) as string[]).flatMap((address) => named.get(address) ?? { address, name: null });
}

export function alertRecord(alert: ShownAlert): AlertRecord {
  return {
    // The id includes the time, because a store that is restored from a backup gives out the same numbers again.
    id: `alr_${alert.createdAt.toString(36).padStart(TIME_DIGITS, '0')}${alert.id.toString(36)}`,
    sensor: alert.sensorId,
    domain: alert.domain || null,
    type: alert.type || null,
    families: [...alert.context.families],
    outcome: alert.outcome,
    count: alert.count,
    ...(alert.outcome === 'withheld' && { domain_count: alert.domainCount }),
    client_count: alert.clientCount,
    clients: JSON.parse(alert.clients),
    devices: devicesOf(alert),
    first_seen: isoTime(alert.firstSeen),
    last_seen: isoTime(alert.lastSeen),
  };
}

/** Returns the row number in an alert's id, or 0 if the text isn't an alert's id. */
export function alertNumberIn(id: string): number {
  return /^alr_[\da-z]{10,19}$/.test(id) ? Number.parseInt(id.slice('alr_'.length + TIME_DIGITS), 36) : 0;
}

/** Returns undefined if the store doesn't recognise the cursor, for example after a restore from a backup. */
export async function alertsPage(
  session: Session,
  reader: AlertReader,
  after: Cursor,
  limit: number,
): Promise<AlertsPage | undefined> {
  if (after.seq > 0 && !(await isInHistory(session, after, 'alerts'))) return undefined;
  const rows = await alertsAfter(session, reader, after.seq, limit + 1);
  const page = await withContext(session, rows.slice(0, limit));
  const last = page.at(-1);
  const { seq, tag } = last ? await cursorAt(session, last.id, 'alerts') : after;
  return { data: page.map(alertRecord), next: `a${seq}${tag && `-${tag}`}`, more: rows.length > limit };
}

export function missingAlert(id: string): Missing {
  return new Missing(`There is no alert ${excerpt(id)}; "reefbell alerts list" shows their ids.`);
}
