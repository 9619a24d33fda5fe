import type { ThreatStatus, ThreatType } from '../core/threat.js';
import { containing } from './like.js';
import type { Session } from './store.js';
import type { Threat } from './tables.js';

export interface ThreatFilter {
  text: string;
  type: ThreatType | undefined;
  status: ThreatStatus | undefined;
  since: number;
  blocked: boolean;
}

export function threatBefore({ query }: Session, id: number): Promise<Threat | undefined> {
  return query.selectFrom('threats').selectAll().where('id', '<', id).orderBy('id', 'desc').limit(1).executeTakeFirst();
}

/** The newest matching threats with ids from `first` to `last`. */
export function matchingThreats(
  { query }: Session,
  { text, type, status, since, blocked }: ThreatFilter,
  [first, last]: [number, number],
  limit: number,
): Promise<Threat[]> {
  let rows = query.selectFrom('threats').selectAll().where('id', '>=', first).where('id', '<=', last);
  if (since > 0) rows = rows.where('listedAt', '>=', since);
  if (text) rows = rows.where(containing('domain', text));
  if (type) rows = rows.where('type', '=', type);
  if (status) rows = rows.where('status', '=', status);
  if (blocked) rows = rows.where('blockedBy', '>', 0);
  return rows.orderBy('id', 'desc').limit(limit).execute();
}
