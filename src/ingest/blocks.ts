import { AUDIENCES, type Audience, BIT_OF, isFor } from '../core/audience.js';
import { addTo, distinct, groupBy } from '../core/collections.js';
import { lineageOf } from '../core/domain.js';
import type { SourceFacts } from '../core/evidence.js';
import type { Block } from '../core/observation.js';
import { floorTo, MINUTE } from '../core/time.js';
import { takeBlocks } from '../store/blocks.js';
import type { ThreatBlocks } from '../store/tables/sensors.js';
import type { Threat } from '../store/tables/threats.js';
import { activeThreats, threatsById } from '../store/threats.js';
import { ThreatWriter } from './threat-writer.js';
import { JOB_BATCH_SIZE, type Transaction } from './transaction.js';

/**
 * Returns a function that finds an audience's active threat for the name of one of the items, or else for the name's
 * nearest listed parent.
 */
export async function nearestThreats(
  { session }: Transaction,
  items: readonly { domain: string }[],
): Promise<(domain: string, audience: Audience) => Threat | undefined> {
  const threats = await activeThreats(session, distinct(items.flatMap((item) => lineageOf(item.domain))));
  const listed = groupBy(threats, (threat) => threat.value);
  return (domain, audience) =>
    lineageOf(domain)
      .flatMap((name) => listed.get(name) ?? [])
      .find((threat) => isFor(threat.audiences, audience));
}

/**
 * Counts the lookups that a sensor's site has blocked. Each source's share of a count is stored too, so that the share
 * can be subtracted later. A blocked lookup is never evidence against a name.
 */
export async function countBlocks(
  transaction: Transaction,
  source: SourceFacts,
  blocks: readonly Block[],
): Promise<void> {
  if (blocks.length === 0) return;
  const { session, tallies } = transaction;
  const nearest = await nearestThreats(transaction, blocks);
  const shares: ThreatBlocks[] = [];
  for (const audience of source.audience === 'public' ? AUDIENCES : [source.audience]) {
    const byThreat = new Map<number, number>();
    const byMinute = new Map<number, number>();
    for (const { domain, count, seenAt } of blocks) {
      const threat = nearest(domain, audience);
      if (!threat) continue;
      addTo(byThreat, threat.id, count);
      addTo(byMinute, floorTo(seenAt, MINUTE), count);
      tallies.add(BIT_OF[audience], 'blocks', seenAt, count);
    }
    const own = { sourceId: source.id, audience };
    for (const [threatId, amount] of byThreat) shares.push({ ...own, threatId, amount });
    await session.upsert(
      'minuteBlocks',
      [...byMinute].map(([start, amount]) => ({ ...own, start, amount })),
      'amount',
    );
  }
  await session.upsert('threatBlocks', shares, 'amount');
  await addToThreats(transaction, shares, 1);
}

/** Subtracts one batch of a source's blocked lookups from some audiences' counts. Returns false if none were left. */
export async function uncountBlocks(
  transaction: Transaction,
  sourceId: number,
  audiences: readonly Audience[],
): Promise<boolean> {
  const shares: ThreatBlocks[] = [];
  let minutes = 0;
  for (const audience of audiences) {
    const { byThreat, byMinute } = await takeBlocks(transaction.session, sourceId, audience, JOB_BATCH_SIZE);
    shares.push(...byThreat);
    for (const { start, amount } of byMinute) transaction.tallies.add(BIT_OF[audience], 'blocks', start, -amount);
    minutes += byMinute.length;
  }
  await addToThreats(transaction, shares, -1);
  return shares.length + minutes > 0;
}

async function addToThreats(transaction: Transaction, shares: readonly ThreatBlocks[], sign: 1 | -1): Promise<void> {
  const byThreat = groupBy(shares, (share) => share.threatId);
  const writer = new ThreatWriter(transaction);
  for (const threat of await threatsById(transaction.session, [...byThreat.keys()])) {
    const amounts = { public: 0, internal: 0 };
    for (const { audience, amount } of byThreat.get(threat.id) ?? []) amounts[audience] += sign * amount;
    writer.countBlocks(threat, amounts);
  }
  await writer.save();
}
