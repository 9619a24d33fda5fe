import { hash } from 'node:crypto';
import type { Client } from '../client/client.js';
import { ApiError } from '../client/errors.js';
import type { ChangesPage } from '../contract/changes.js';
import type { ThreatOfKind } from '../contract/common.js';
import type { SensorProfile } from '../contract/sensor.js';
import { BIT_OF } from '../core/audience.js';
import type { Campaigns } from '../core/campaigns/campaigns.js';
import { passesFilter } from '../core/decide.js';
import { KINDS } from '../core/kinds/index.js';
import type { KindName } from '../core/kinds/names.js';
import type { ListingChange } from '../core/listings.js';
import { Listings } from '../core/listings.js';
import type { EntryKind } from '../core/overlay.js';
import type { Clock } from '../core/time.js';
import { SECOND } from '../core/time.js';
import { CampaignCopy } from './campaign-copy.js';
import { gradeOfType, readListFile, readListJournal, removeListJournal, writeListFile } from './list-file.js';
import type { DatedEntry, ListedName } from './matched-list.js';
import { MatchedList } from './matched-list.js';
import { listingIn, RemovedNames, SITE_AUDIENCE } from './removed-names.js';

const PAGE = 2000;
/** If the copy is more than this many pages of changes behind, downloading the whole list is quicker. */
const MOST_PAGES = 25;
/** A resolver follows a large import page by page, because a download needs room for two lists on each of two threads. */
const MOST_PAGES_FOR_RESOLVER = 2500;

/**
 * One update of the list, from one cursor to the next. It holds the changes between the two cursors, or a new profile.
 */
export interface ListStep {
  from: string | undefined;
  cursor: string | undefined;
  changes: ListingChange[];
  profile?: { now: SensorProfile | undefined };
}

/** The callbacks through which a filtering resolver learns of changes to the list. */
export interface ListWatcher {
  onStep(step: ListStep): void;
  onDownload(): void;
}

/** The sensor's own copy of the list, so that matching needs no lookup to leave the site. It holds what passes the profile's filter. */
export class ListCopy extends MatchedList {
  listings: Listings = Listings.empty(1);
  /** The cursor is undefined until there is a copy of the list, and empty while the sensor isn't allowed the list. */
  cursor: string | undefined;
  profile: SensorProfile | undefined;
  readonly campaignCopy: CampaignCopy = new CampaignCopy();
  readonly removed: RemovedNames = new RemovedNames();
  /**
   * If a watcher is set, the copy also holds listed addresses, so that the resolver can block names that lead to them.
   */
  watcher: ListWatcher | undefined;
  private checked: number = 0;
  private filter: string | undefined;
  private savedVersion: string | undefined;

  constructor(private readonly clock: Clock) {
    super();
  }

  /** A saved copy lets the sensor start while the server is down. */
  static load(directory: string | undefined, clock: Clock): ListCopy {
    const copy = new ListCopy(clock);
    if (directory) copy.campaignCopy.load(directory);
    const saved = directory && readListFile(directory);
    if (!saved) return copy;
    const { cursor, checkedAt, filter, listings, profile } = saved;
    Object.assign(copy, { cursor, checked: checkedAt, filter, listings });
    copy.take({ from: cursor, cursor, changes: [], profile: { now: profile } });
    copy.savedVersion = copy.version;
    for (const step of readListJournal(directory)) if (step.from === copy.cursor) copy.take(step);
    return copy;
  }

  get version(): string {
    return `${this.cursor} ${this.filter} ${this.overlay.key}`;
  }

  get checkedAt(): number {
    return this.checked;
  }

  get campaigns(): Campaigns {
    return this.campaignCopy.accepted;
  }

  mayHaveListed(name: string): boolean {
    return this.listings.mayCover(name) || this.removed.covers(name);
  }

  save(directory: string): void {
    const { cursor, checkedAt, filter, profile, listings } = this;
    this.campaignCopy.save(directory);
    if (cursor === undefined) return;
    if (this.version !== this.savedVersion) writeListFile(directory, { cursor, checkedAt, filter, profile, listings });
    this.savedVersion = this.version;
    removeListJournal(directory);
  }

  async refresh(client: Client, profile: SensorProfile | undefined, signal: AbortSignal): Promise<void> {
    const began = this.now;
    const filter = `${profile ? `${profile.type},${profile.min_confidence}` : 'none'}${this.watcher ? ' and addresses' : ''}`;
    if (profile !== this.profile)
      this.take({ from: this.cursor, cursor: this.cursor, changes: [], profile: { now: profile } });
    if (filter !== this.filter || !(await this.follow(client, signal))) {
      await this.download(client, filter, signal);
      if (!(await this.follow(client, signal))) return;
    }
    this.checked = began;
  }

  /**
   * Starts with an empty list, so that a resolver can run while its sensor isn't yet allowed to have the list. The
   * profile's own entries apply meanwhile.
   */
  startEmpty(profile: SensorProfile | undefined): void {
    this.take({ from: undefined, cursor: '', changes: [], profile: { now: profile } });
    this.watcher?.onDownload();
  }

  protected listingsOf(domain: string, second: number): ListedName[] {
    return [listingIn(this.listings, domain), this.removed.listingOf(domain, second)].filter(
      (own) => own !== undefined,
    );
  }

  private get now(): number {
    return Math.floor(this.clock() / SECOND);
  }

  private take(step: ListStep): void {
    for (const change of step.changes) this.listings.apply(change);
    this.finishStep(step);
  }

  private finishStep(step: ListStep): void {
    this.cursor = step.cursor;
    if (step.profile) {
      this.profile = step.profile.now;
      this.setEntries(this.profile ? hash('sha1', JSON.stringify(this.profile)) : '', entriesOf(this.profile));
    }
    this.watcher?.onStep(step);
  }

  private async download(client: Client, filter: string, signal: AbortSignal): Promise<void> {
    const listings = Listings.empty(1);
    const isSameFilter = filter === this.filter;
    let [second, grade] = [0, 0];
    const takeLines = (lines: string[]): void => {
      const { now } = this;
      for (const line of lines) {
        const [value = '', time, type] = line.includes(' ') ? line.split(' ') : [line];
        if (time) [second, grade] = [Number(time), gradeOfType(type)];
        const held = listingIn(this.listings, value);
        const listedAt = held ? held.listedAt || second : this.listingTime(second, isSameFilter);
        listings.apply({ value, audiences: BIT_OF[SITE_AUDIENCE], grade, listedAt: Math.min(listedAt, now) });
      }
    };
    const cursor = await client.sensorList(takeLines, { times: true, types: true, signal });
    // The addresses are from a later moment than the cursor. Following the log from the cursor only repeats some changes.
    if (this.watcher) await client.sensorList(takeLines, { kind: 'address', signal });
    if (isSameFilter) this.removed.addReplacedList(this.listings, this.now);
    [this.listings, this.cursor, this.filter] = [listings, cursor, filter];
    this.watcher?.onDownload();
    this.onListed();
  }

  /** Applies the server's changes to the copy. Returns false if the copy is too far behind and needs a download. */
  private async follow(client: Client, signal: AbortSignal): Promise<boolean> {
    const kind: KindName[] = this.watcher ? ['domain', 'address'] : ['domain'];
    const wanted = { limit: PAGE, updates: Boolean(this.profile?.min_confidence), times: true, kind, signal };
    try {
      for (let page = 0; page < (this.watcher ? MOST_PAGES_FOR_RESOLVER : MOST_PAGES); page++) {
        const { data, next, more } = await client.changes(this.cursor ?? '', wanted);
        const changes = data.flatMap((change) => this.apply(change) ?? []);
        if (next !== this.cursor) this.finishStep({ from: this.cursor, cursor: next, changes });
        if (!more) return true;
      }
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 410)) throw error;
    }
    return false;
  }

  /** Applies one change from the server. Returns what it did to the copy, or undefined if it did nothing. */
  private apply({ action, threat, at }: ChangesPage<ThreatOfKind>['data'][number]): ListingChange | undefined {
    const { listings, profile, now } = this;
    const { kind, value, type, timestamp } = threat;
    if (!KINDS[kind].blocksAnswersAs.includes(type)) return undefined;
    const secondOf = (time: string): number => Math.floor(Date.parse(time) / SECOND);
    const passes = !profile || passesFilter({ types: profile.type, minConfidence: profile.min_confidence }, threat);
    const isListed = action !== 'removed' && passes;
    const held = listingIn(listings, value);
    if (kind === 'domain' && isListed === (held !== undefined)) return undefined;
    const listedAt = Math.min(this.listingTime(secondOf(timestamp), action === 'added'), now);
    const change = { value, audiences: BIT_OF[SITE_AUDIENCE], grade: isListed ? gradeOfType(type) : 0, listedAt };
    listings.apply(change);
    if (held && at) this.removed.add(held, Math.min(secondOf(at), now));
    if (isListed && kind === 'domain') this.onListed(value);
    return change;
  }

  /** A name that is new to the server's list was listed after the last check, whatever the server's clock says. */
  private listingTime(stated: number, isNewToList: boolean): number {
    return isNewToList ? Math.max(stated, this.checked) : stated;
  }
}

export function entriesOf(profile: SensorProfile | undefined): DatedEntry[] {
  const entries = (kind: EntryKind): DatedEntry[] =>
    (profile?.[`${kind}s`] ?? []).map((domain) => ({ domain, kind, since: profile?.allowed_at?.[domain] ?? 0 }));
  return [...entries('allow'), ...entries('block')];
}
