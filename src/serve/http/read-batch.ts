import { checkObject, parseTime } from '../../contract/check.js';
import { BadParameter } from '../../contract/query.js';
import { Batch, MOST_ITEMS, type Receipt, WireAnswer, WireBlock, WireReport } from '../../contract/reports.js';
import { canonicalAddress, isPublicAddress } from '../../core/address.js';
import { distinct } from '../../core/collections.js';
import type { Report } from '../../core/evidence.js';
import { normalise } from '../../core/normalise.js';
import type { Observations } from '../../core/observation.js';
import { excerpt, printable } from '../../core/text.js';
import { Refusal } from './refusal.js';

/** Validates and normalises a sensor's batch. A bad item is named in the receipt, and costs only itself. */
export function readBatch(
  body: unknown,
  now: number,
): { batchId: string; observations: Observations; receipt: Receipt } {
  const { batch_id, reports = [], blocks = [], answers = [] } = checkObject(Batch, body, 'The body');
  if (reports.length + blocks.length + answers.length > MOST_ITEMS) {
    throw new Refusal(413, `A batch may hold ${MOST_ITEMS} items at most; split it`);
  }
  const receipt: Receipt = { accepted: 0, rejected: [] };
  const timeOf = (text: string | undefined): number => Math.min(parseTime(text ?? '') ?? now, now);

  function each<Item>(
    list: Receipt['rejected'][number]['list'],
    items: unknown[],
    read: (item: unknown) => Item[],
  ): Item[] {
    return items.flatMap((item, index) => {
      try {
        const found = read(item);
        receipt.accepted++;
        return found;
      } catch (error) {
        if (!(error instanceof BadParameter)) throw error;
        receipt.rejected.push({ list, index, reason: error.message });
        return [];
      }
    });
  }

  const observations: Observations = {
    reports: each('reports', reports, (item) => {
      const report = checkObject(WireReport, item, 'a report');
      return reportsIn(report, timeOf(report.seen_at));
    }),
    blocks: each('blocks', blocks, (item) => {
      const { domain, count = 1, seen_at } = checkObject(WireBlock, item, 'a block');
      return [{ domain: domainIn(domain), count, seenAt: timeOf(seen_at) }];
    }),
    answers: each('answers', answers, (item) => {
      const { domain, ips, seen_at } = checkObject(WireAnswer, item, 'an answer');
      return [{ domain: domainIn(domain), addresses: publicAmong(ips), seenAt: timeOf(seen_at) }];
    }),
  };
  // JSON escapes what a database could not keep, such as a NUL.
  return { batchId: JSON.stringify(batch_id), observations, receipt };
}

function reportsIn({ domain, ips = [], type, confidence, reason }: WireReport, seenAt: number): Report[] {
  const about = (subject: string, addresses: string[]): Report => ({
    subject,
    addresses,
    type,
    confidence,
    reason: reason && printable(reason),
    firstSeen: seenAt,
    lastSeen: seenAt,
  });
  const addresses = publicAmong(ips);
  if (domain) {
    const result = normalise(domain);
    if (result.kind === 'rejected') throw new BadParameter(`domain can't be listed: ${result.reason}`);
    if (result.kind === 'domain') return [about(result.subject, addresses)];
    addresses.push(result.subject);
  }
  if (addresses.length === 0)
    throw new BadParameter(ips.length > 0 ? 'ips must hold a public address' : 'a report needs domain or ips');
  return addresses.map((subject) => about(subject, []));
}

function domainIn(text: string): string {
  const result = normalise(text);
  if (result.kind === 'domain') return result.subject;
  throw new BadParameter(
    `domain must be a domain name (this is: ${result.kind === 'rejected' ? result.reason : 'an address'})`,
  );
}

function publicAmong(texts: readonly string[]): string[] {
  const addresses = texts.map((text) => {
    const address = canonicalAddress(text);
    if (address) return address;
    throw new BadParameter(`ips must be addresses, and "${excerpt(text, 50)}" is not one`);
  });
  return distinct(addresses).filter(isPublicAddress);
}
