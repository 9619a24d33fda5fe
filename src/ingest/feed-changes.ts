import { groupBy } from '../core/collections.js';
import type { Evidence } from '../core/evidence.js';
import type { Oversight } from '../core/progress.js';
import { NEVER } from '../core/time.js';
import { type KeptEvidence, keptBetween } from '../store/feeds.js';
import { linksOfDomains, linksOfSource } from '../store/links.js';
import type { StagedReport } from '../store/staging.js';
import type { Source } from '../store/tables.js';
import { BATCH_SIZE, type Ledger } from './transaction.js';
import { pages } from './pages.js';
import { collate } from './submit.js';

/** Sorts after every subject. */
const END = '\u007f';

export interface FeedChange {
  /** Reports whose subject is new to the feed, or says something else now. */
  changed: StagedReport[];
  /** Subjects that the feed no longer has. */
  dropped: string[];
}

/** Walks a feed's sorted reports beside its stored evidence, a page at a time, and gives only what differs. */
export async function* feedChanges(
  { store, policy, clock }: Ledger,
  source: Source,
  batches: Iterable<StagedReport[]>,
  { signal, onProgress }: Oversight,
): AsyncGenerator<FeedChange> {
  const hasLinks = (await linksOfSource(store, source.id, 1)).length > 0;
  let after = '';
  let done = 0;

  async function* compare(batch: StagedReport[], upTo: string): AsyncGenerator<FeedChange> {
    const wanted = collate({ now: clock(), policy }, source, batch);
    const moved =
      hasLinks || batch.some((report) => report.addresses.length > 0) ? await withOtherAddresses(batch) : undefined;
    const page = (last?: KeptEvidence) => keptBetween(store, source.id, last?.subject ?? after, upTo, BATCH_SIZE);
    for await (const kept of pages<KeptEvidence>(page, signal)) {
      const dropped: string[] = [];
      for (const old of kept) {
        const fresh = wanted.get(old.subject);
        if (!fresh) dropped.push(old.subject);
        else if (saysTheSame(old, fresh) && !moved?.has(old.subject)) wanted.delete(old.subject);
      }
      if (dropped.length > 0) yield { changed: [], dropped };
    }
    if (wanted.size > 0) yield { changed: batch.filter((report) => wanted.has(report.subject)), dropped: [] };
    after = upTo;
  }

  async function withOtherAddresses(batch: StagedReport[]): Promise<Set<string>> {
    const reports = groupBy(batch, (report) => report.subject);
    const links = (await linksOfDomains(store, [...reports.keys()])).filter(
      (link) => link.sourceId === source.id && link.expiresAt === NEVER,
    );
    const stored = groupBy(links, (link) => link.domain);
    const differs = (subject: string): boolean => {
      const stated = new Set(reports.get(subject)?.flatMap((report) => report.addresses));
      const own = stored.get(subject) ?? [];
      return own.length !== stated.size || own.some((link) => !stated.has(link.address));
    };
    return new Set([...reports.keys()].filter(differs));
  }

  for (const batch of batches) {
    signal?.throwIfAborted();
    yield* compare(batch, batch.at(-1)?.subject ?? END);
    done += batch.length;
    onProgress?.('Storing', done);
  }
  yield* compare([], END);
}

function saysTheSame(old: KeptEvidence, fresh: Evidence): boolean {
  const sameClaim =
    old.type === fresh.type && old.confidence === fresh.confidence && old.compromised === fresh.compromised;
  return sameClaim && old.firstSeen <= fresh.firstSeen;
}
