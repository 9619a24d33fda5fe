import { checkObject, parseTime } from '../../contract/check.js';
import { BadParameter } from '../../contract/query.js';
import { Batch, MOST_ITEMS, type Receipt, WireAnswer, WireBlock, WireHit, WireReport } from '../../contract/reports.js';
import { canonicalAddress, isPublicAddress } from '../../core/address.js';
import type { Outcome } from '../../core/alert.js';
import { DOUBTFUL, type Report } from '../../core/claim.js';
import { distinct } from '../../core/collections.js';
import { cleanContext, referenceUrl } from '../../core/context.js';
import { kindOf } from '../../core/kinds/index.js';
import { normalise } from '../../core/normalise.js';
import type { Answer, Block, Hit, Observations } from '../../core/observation.js';
import { excerpt, printable } from '../../core/text.js';
import { unwrapLink } from '../../core/unwrap.js';
import { canonicalUrl } from '../../core/url.js';
import { carrierIn } from '../../core/url-evidence.js';
import { expand, subjectsIn } from '../../ingest/expand.js';
import { Refusal } from './refusal.js';

/** Validates and normalises a sensor's batch. A bad item is reported in the receipt, and the other items are kept. */
export function readBatch(
  body: unknown,
  now: number,
): { batchId: string; observations: Observations; receipt: Receipt } {
  const { batch_id, reports = [], blocks = [], answers = [], hits, withheld } = checkObject(Batch, body, 'The body');
  if (reports.length + blocks.length + answers.length + (hits?.length ?? 0) > MOST_ITEMS) {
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

  const told = {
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
    hits:
      hits &&
      each('hits', hits, (item) => {
        const {
          domain,
          client_numbers = [],
          clients = [],
          client_names = [],
          by_address,
          first_seen,
          last_seen,
          ...hit
        } = checkObject(WireHit, item, 'a hit');
        if (hit.outcome === 'detected' && !hit.type) throw new BadParameter('a detected hit needs type');
        const lastSeen = timeOf(last_seen ?? first_seen);
        const firstSeen = Math.min(timeOf(first_seen), lastSeen);
        return [
          {
            ...hit,
            domain: domainIn(domain),
            clientNumbers: client_numbers,
            devices: clients.map((address, at) => ({
              address: printable(address),
              name: printable(client_names[at] ?? '').toWellFormed() || null,
            })),
            isByAddress: by_address && hit.outcome === 'blocked',
            firstSeen,
            lastSeen,
          },
        ];
      }),
  };
  const observations: Observations = {
    ...told,
    hits: told.hits ?? impliedHits(told),
    withheld: withheld && {
      count: withheld.count,
      domainCount: withheld.domain_count,
      clientCount: withheld.client_count,
      firstSeen: timeOf(withheld.first_seen),
      lastSeen: timeOf(withheld.last_seen),
    },
  };
  // The id is stored as JSON, which escapes characters that a database can't store, such as NUL.
  return { batchId: JSON.stringify(batch_id), observations, receipt };
}

function contextIn({ family, tags, reference }: WireReport): Report['context'] {
  if (!family && !tags && !reference) return undefined;
  if (reference && !referenceUrl(reference.trim()))
    throw new BadParameter('reference must be an http or https link, with no login in it');
  return cleanContext({ families: family ? [family] : [], tags, references: reference ? [reference] : [] }).context;
}

function reportsIn(report: WireReport, seenAt: number): Report[] {
  const { domain, url, ips = [], type, confidence, reason, valid_until } = report;
  const context = contextIn(report);
  const about = (subject: string, addresses: string[]): Report => ({
    subject,
    addresses,
    type,
    confidence,
    reason: reason && printable(reason),
    firstSeen: seenAt,
    lastSeen: seenAt,
    context,
    validUntil: valid_until ? parseTime(valid_until) : undefined,
  });
  const addresses = publicAmong(ips);
  if (url) {
    if (domain) throw new BadParameter('a report may have url or domain, but not both');
    if (!canonicalUrl(url)) throw new BadParameter('url must be an http or https URL');
    return reportsOfUrl(url, about('', addresses));
  }
  if (domain) {
    const inner = unwrapLink(domain);
    const result = normalise(inner?.link ?? domain);
    if (result.kind === 'rejected') throw new BadParameter(`domain can't be listed: ${result.reason}`);
    const carrier = result.kind === 'domain' ? carrierIn(inner?.link ?? domain, result.subject) : undefined;
    if (carrier) {
      const doubtful = carrier.host === 'doubtful' ? [carrier.carried, result.subject] : [carrier.carried];
      return doubtful.map((subject) => ({ ...about(subject, []), confidence: DOUBTFUL }));
    }
    // Drop the addresses of a wrapped link. They belong to the wrapper, such as a mail filter, and not to the target.
    if (inner) return [{ ...about(result.subject, []), ...(!inner.isCertain && { confidence: DOUBTFUL }) }];
    if (result.kind === 'domain') return [about(result.subject, addresses)];
    addresses.push(result.subject);
  }
  if (addresses.length === 0)
    throw new BadParameter(ips.length > 0 ? 'ips must hold a public address' : 'a report needs domain, url or ips');
  return addresses.map((subject) => about(subject, []));
}

/**
 * Reads a URL in the same way as a file's entry, so that wrapped links and redirectors get the same treatment in both.
 */
function reportsOfUrl(url: string, claim: Report): Report[] {
  let refusal = '';
  const reports = expand({ ...claim, line: 0, value: url }).flatMap(({ value, skip, doubt, sparesHost, addresses }) => {
    const subjects = skip ? { reason: skip } : subjectsIn(value, sparesHost);
    if (!Array.isArray(subjects)) refusal = subjects.reason;
    return (Array.isArray(subjects) ? subjects : []).map((subject) => {
      const report = { ...claim, subject, addresses, ...(doubt !== undefined && { confidence: DOUBTFUL }) };
      kindOf(subject).adapt(report, value);
      return report;
    });
  });
  if (reports.length === 0) throw new BadParameter(`url can't be listed: ${refusal}`);
  return reports;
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

/**
 * Derives hits from a batch's blocks and answers, so that a batch without `hits` still raises alerts. Such hits have no
 * count of clients.
 */
function impliedHits({ blocks, answers }: Pick<Observations, 'blocks' | 'answers'>): Hit[] {
  const hitOf = ({ domain, seenAt }: Block | Answer, outcome: Outcome, count: number): Hit => ({
    ...{ domain, outcome, count, clientNumbers: [], devices: [] },
    ...{ firstSeen: seenAt, lastSeen: seenAt },
  });
  return [
    ...blocks.map((block) => hitOf(block, 'blocked', block.count)),
    ...answers.map((answer) => hitOf(answer, 'reached', 1)),
  ];
}
