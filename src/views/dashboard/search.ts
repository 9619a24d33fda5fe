import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ThreatRecord } from '../../contract/common.js';
import type { ThreatSearch } from '../../contract/dashboard/endpoints.js';
import { spelledHost } from '../../core/normalise.js';
import type { Session } from '../../store/store.js';
import type { Threat } from '../../store/tables.js';
import { matchingThreats, threatBefore } from '../../store/threat-search.js';
import { PERIOD_LENGTHS } from '../../publish/stats.js';
import { threatRecord } from '../threat-record.js';

const PAGE = 50;
/** Ids looked through before requests are let in again. */
const STRIDE = 50_000;

/** A pasted URL or a Unicode name is searched for as it would be stored. */
export function searchText(typed: string = ''): string {
  return (/^[\w.-]*$/.test(typed) ? undefined : spelledHost(typed)) ?? typed.trim().toLowerCase();
}

/** One page of matching threats, newest first. */
export async function searchThreats(
  session: Session,
  { q, type, status, period, blocked, before = Number.MAX_SAFE_INTEGER }: ThreatSearch,
  now: number,
): Promise<{ data: ThreatRecord[]; next: number | null }> {
  const since = period ? now - PERIOD_LENGTHS[period] : 0;
  const filter = {
    text: searchText(q),
    type,
    status: status === 'any' ? undefined : status,
    since,
    blocked: Boolean(blocked),
  };
  const found: Threat[] = [];
  for (let top = await threatBefore(session, before); top && top.listedAt >= since && found.length <= PAGE; ) {
    found.push(...(await matchingThreats(session, filter, [top.id - STRIDE, top.id], PAGE + 1 - found.length)));
    await nextTurn();
    top = await threatBefore(session, top.id - STRIDE);
  }
  return {
    data: found.slice(0, PAGE).map(threatRecord),
    next: found.length > PAGE ? (found[PAGE - 1]?.id ?? null) : null,
  };
}
