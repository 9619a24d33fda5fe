import { addTo, distinct } from '../core/collections.js';
import { lineageOf } from '../core/domain.js';
import type { Block } from '../core/observation.js';
import { floorTo, MINUTE } from '../core/time.js';
import { takeBlocks, threatsById } from '../store/blocks.js';
import type { Threat } from '../store/tables.js';
import { activeThreats } from '../store/threats.js';
import { CHORE_SIZE, type Step } from './transaction.js';

/** Pairs each item with the nearest listed name at or above its own, and drops those that have none. */
export async function attribute<Item extends { domain: string }>(
  { session }: Step,
  items: readonly Item[],
): Promise<[Item, Threat][]> {
  if (items.length === 0) return [];
  const threats = await activeThreats(session, distinct(items.flatMap((item) => lineageOf(item.domain))));
  const listed = new Map(threats.map((threat) => [threat.domain, threat]));
  return items.flatMap((item): [Item, Threat][] => {
    const threat = listed.get(lineageOf(item.domain).find((name) => listed.has(name)) ?? '');
    return threat ? [[item, threat]] : [];
  });
}

/** Counts blocks, and keeps each source's share so that it can be taken back. They are never evidence. */
export async function countBlocks(step: Step, sourceId: number, blocks: readonly Block[]): Promise<void> {
  const byThreat = new Map<Threat, number>();
  const byMinute = new Map<number, number>();
  for (const [{ count, seenAt }, threat] of await attribute(step, blocks)) {
    addTo(byThreat, threat, count);
    addTo(byMinute, floorTo(seenAt, MINUTE), count);
    step.tallies.add('blocks', seenAt, count);
  }
  const { session } = step;
  await session.upsert(
    'threats',
    [...byThreat].map(([threat, amount]) => ({ ...threat, blockedBy: threat.blockedBy + amount })),
  );
  await session.upsert(
    'threatBlocks',
    [...byThreat].map(([{ id }, amount]) => ({ sourceId, threatId: id, amount })),
    'amount',
  );
  await session.upsert(
    'minuteBlocks',
    [...byMinute].map(([start, amount]) => ({ sourceId, start, amount })),
    'amount',
  );
}

/** Takes back some of a source's blocks, and tells whether there were any. */
export async function uncountBlocks({ session, tallies }: Step, sourceId: number): Promise<boolean> {
  const { byThreat, byMinute } = await takeBlocks(session, sourceId, CHORE_SIZE);
  const amounts = new Map(byThreat.map(({ threatId, amount }) => [threatId, amount]));
  const threats = await threatsById(session, [...amounts.keys()]);
  await session.upsert(
    'threats',
    threats.map((threat) => ({ ...threat, blockedBy: threat.blockedBy - (amounts.get(threat.id) ?? 0) })),
  );
  for (const { start, amount } of byMinute) tallies.add('blocks', start, -amount);
  return byThreat.length + byMinute.length > 0;
}
