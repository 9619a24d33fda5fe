import { groupBy } from '../core/collections.js';
import type { LocalHit } from './history/hits.js';
import type { PastLookups } from './history/lookups.js';
import { addTally, type Tally } from './history/pairs.js';

/**
 * When a past lookup happened. `earlier` is before the name was listed. `passed` is after the listing, while the site's
 * own filter left the name out. `missed` is while the name was on the site's list but the sensor didn't know, as in an
 * outage or before approval.
 */
type Period = 'earlier' | 'passed' | 'missed';

type ByClient = Map<string, Tally>;

/** Works out what became of past lookups. `blindFrom` is the second at which the sensor's list was last current. */
export function hitsAmong(found: readonly PastLookups[], blindFrom: number): LocalHit[] {
  const parts = found.flatMap((lookups) => splitByPeriod(lookups, blindFrom));
  return [...groupBy(parts, ({ name, domain, period }) => `${name} ${domain} ${period}`).values()].flatMap((group) => {
    const { domain, name, period } = group[0] as (typeof parts)[number];
    const [queries, blocks]: [ByClient, ByClient] = [new Map(), new Map()];
    for (const { kind, client, first, last, count } of group)
      addTally(kind === 'blocked' ? blocks : queries, client, first, last, count);
    const hits = (outcome: LocalHit['outcome'], tallies: ByClient): LocalHit[] =>
      [...tallies].map(([client, tally]) => ({ domain, name, client, outcome, ...tally }));

    if (period === 'earlier') return hits('earlier', queries.size > 0 ? queries : blocks);
    const { blocked, unblocked } = matchBlocks(queries, blocks);
    return period === 'passed'
      ? hits('passed', unblocked)
      : [...hits('uncounted', blocked), ...hits('reached', unblocked)];
  });
}

/** The history keeps only the first and last time of repeated lookups. Those in between are counted with the first. */
function splitByPeriod(lookups: PastLookups, blindFrom: number): (PastLookups & { period: Period })[] {
  const { first, last, count, listedAt } = lookups;
  const periodOf = (second: number): Period =>
    second < listedAt ? 'earlier' : second < blindFrom ? 'passed' : 'missed';
  const parts =
    periodOf(first) === periodOf(last)
      ? [lookups]
      : [
          { ...lookups, last: first, count: count - 1 },
          { ...lookups, first: last, count: 1 },
        ];
  return parts
    .map((part) => ({ ...part, period: periodOf(part.first) }))
    .filter(({ kind, period }) => kind !== 'allowed' || period === 'missed');
}

/** Matches each client's blocks to its queries. Blocks that were logged without a client go to unmatched queries. */
function matchBlocks(queries: ByClient, blocks: ByClient): Record<'blocked' | 'unblocked', ByClient> {
  const blocked: ByClient = new Map([...blocks].filter(([client]) => client));
  const unblocked: ByClient = new Map();
  const unnamed = blocks.get('');
  let spare = unnamed?.count ?? 0;
  for (const [client, asked] of queries) {
    const unmatched = Math.max(0, asked.count - (blocked.get(client)?.count ?? 0));
    const shared = Math.min(spare, unmatched);
    spare -= shared;
    if (unnamed && shared > 0) addTally(blocked, client, unnamed.first, unnamed.last, shared);
    if (unmatched === shared) continue;
    const own = blocked.get(client);
    // Of the client's queries, those that got through came either before its blocks or after them.
    const second = own && (asked.last > own.last ? asked.last : asked.first);
    unblocked.set(client, { first: second ?? asked.first, last: second ?? asked.last, count: unmatched - shared });
  }
  if (unnamed && spare > 0) addTally(blocked, '', unnamed.first, unnamed.last, spare);
  return { blocked, unblocked };
}
