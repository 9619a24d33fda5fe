import { batchesOf } from '../core/collections.js';
import type { Entry, Reading } from '../core/entry.js';
import { Failure } from '../core/failure.js';
import { normalise } from '../core/normalise.js';
import type { Oversight } from '../core/progress.js';
import { narrows } from '../core/tlp.js';
import { readCampaigns } from '../store/campaigns.js';
import { readState } from '../store/state.js';
import type { Source } from '../store/tables/threats.js';
import { imitationFinder } from '../store/watches.js';
import { isLearningDue, learnCampaigns } from './campaigns/learn.js';
import { type KeptCandidates, keepCandidates, type NewCandidate } from './candidates.js';
import type { Ingest } from './ingest.js';
import { detached } from './stage.js';
import { Outcomes, Reasons, type Summary } from './summary.js';
import { JOB_BATCH_SIZE, type Transaction } from './transaction.js';

export interface ScreeningOptions extends Oversight {
  /** Reads the source under the write lock, because it may have been made internal or removed in the meantime. */
  sourceIn(transaction: Transaction): Promise<Source>;
  ignoreTlp?: boolean;
  dryRun?: boolean;
}

export interface Screened extends KeptCandidates {
  read: number;
}

/**
 * Checks names that no source has accused against the watches and the campaigns. Only the few names that match are
 * stored, and the others aren't kept in memory.
 */
export class Screening {
  readonly counts: Screened = { read: 0, stored: 0, watches: 0, campaigns: 0 };
  readonly skipped: Reasons = new Reasons();

  private constructor(
    private readonly ingest: Ingest,
    private readonly options: ScreeningOptions,
  ) {}

  /**
   * A name that matches nothing is discarded and never checked again, so the campaigns are brought up to date first.
   */
  static async begin(ingest: Ingest, options: ScreeningOptions): Promise<Screening> {
    if (!options.dryRun && isLearningDue(await readState(ingest.store), ingest.clock()))
      await learnCampaigns(ingest, 'if due', options);
    return new Screening(ingest, options);
  }

  /** Fails if the file has no name at all. */
  async takeAll(reading: Reading): Promise<void> {
    for await (const entries of reading.entries) await this.take(entries);
    if (this.counts.read > 0) return;
    const reasons = [...this.skipped.groups.keys()].join(', ');
    throw new Failure([`It has no domain names${reasons && ` (${reasons})`}.`, ...reading.notes].join(' '));
  }

  async take(entries: readonly Entry[]): Promise<void> {
    const { ingest, options, counts } = this;
    const { store, transactions } = ingest;
    const [finder, { internal: campaigns }] = [await imitationFinder(store), await readCampaigns(store)];
    const matching: NewCandidate[] = [];
    const lines = new Map<string, number>();
    for (const entry of entries) {
      const domain = this.nameIn(entry);
      if (!domain || !(campaigns.find(domain) || finder?.inName(domain).length)) continue;
      matching.push({ domain: detached(domain), internal: narrows(entry.tlp) && !options.ignoreTlp ? 1 : 0 });
      lines.set(domain, entry.line);
    }
    for (const batch of batchesOf(matching, JOB_BATCH_SIZE)) {
      const work = async (transaction: Transaction): ReturnType<typeof keepCandidates> =>
        keepCandidates(transaction.session, await options.sourceIn(transaction), batch, transaction.now);
      const kept = await (options.dryRun ? transactions.dryRun(work) : transactions.run(work));
      for (const field of ['stored', 'watches', 'campaigns'] as const) counts[field] += kept[field];
      for (const name of kept.crowdedOut)
        this.skipped.add('fits a campaign, but review is full', lines.get(name) ?? 0, name);
    }
    options.signal?.throwIfAborted();
    options.onProgress?.('Screening names', counts.read);
  }

  summaryOf(reading: Summary['reading']): Summary {
    return { reading, outcomes: new Outcomes(), skipped: this.skipped, narrowed: 0, candidates: this.counts };
  }

  private nameIn({ value, skip, tlp, line }: Entry): string | undefined {
    const isSecret = tlp === 'red' && !this.options.ignoreTlp;
    const host = skip || isSecret ? undefined : normalise(value);
    if (host?.kind === 'domain') {
      this.counts.read++;
      return host.subject;
    }
    if (isSecret) this.skipped.add('marked TLP:RED', line, '(not shown)');
    else this.skipped.add(skip ?? (host?.kind === 'rejected' ? host.reason : 'an address'), line, value);
    return undefined;
  }
}
