import { hash } from 'node:crypto';
import { join } from 'node:path';
import type { Client } from '../client/client.js';
import { ApiError } from '../client/errors.js';
import type { ChangesPage } from '../contract/changes.js';
import type { SensorProfile } from '../contract/sensor.js';
import { passesFilter } from '../core/decide.js';
import { lineageOf } from '../core/domain.js';
import { NameSet } from '../core/name-table.js';
import type { EntryKind } from '../core/overlay.js';
import { Overlay } from '../core/overlay.js';
import { type Clock, SECOND } from '../core/time.js';
import { replaceFile } from '../formats/writers/replace-file.js';
import { LIST_FILE, listFileOf, readListFile } from './list-file.js';
import { type ListedName, RemovedNames } from './removed-names.js';

const PAGE = 5000;
/** Further behind than this many pages, the whole list is the shorter way. */
const MOST_PAGES = 10;
const LONGEST_NAME = 253;

/**
 * The sensor's own copy of the list, so that matching needs no lookup to leave the site. It holds the names that pass
 * the profile's filter, and applies the profile's entries as `decide` does.
 */
export class ListCopy {
  names: NameSet = new NameSet();
  /** Nothing until there is a copy. */
  cursor: string | undefined;
  /** When the copy was last known to be current, in Unix seconds. */
  checkedAt: number = 0;
  readonly removed: RemovedNames = new RemovedNames();
  /** Called when a name starts to count at this site. With no name, any may have. */
  onListed: (name?: string) => void = () => undefined;
  private filter: string | undefined;
  private profile: SensorProfile | undefined;
  private overlay: Overlay = Overlay.NONE;
  private savedVersion: string | undefined;

  constructor(private readonly clock: Clock) {}

  /** A saved copy lets the sensor start while the server is down. */
  static load(directory: string | undefined, clock: Clock): ListCopy {
    const copy = new ListCopy(clock);
    const saved = directory && readListFile(directory);
    if (!saved) return copy;
    const { profile, ...rest } = saved;
    Object.assign(copy, rest);
    copy.applyEntries(profile);
    copy.savedVersion = copy.version;
    return copy;
  }

  /** The same for the same names and entries. */
  get version(): string {
    return `${this.cursor} ${this.filter} ${this.overlay.key}`;
  }

  /** Whether the site has itself allowed or blocked a name. */
  hasEntry(name: string): boolean {
    return this.overlay.entryFor(name) !== undefined;
  }

  /** When the site began to allow a name, in Unix seconds. Nothing if it doesn't allow the name. */
  allowedSince(name: string): number | undefined {
    const entry = this.overlay.entryFor(name.slice(-LONGEST_NAME));
    return entry?.kind === 'allow' ? (this.profile?.allowed_at?.[entry.name] ?? 0) : undefined;
  }

  /** A quick test, which is false for nearly all names that `listingFor` would find nothing for. */
  mayHaveListed(name: string): boolean {
    return this.names.nearest(name) !== undefined || this.removed.covers(name);
  }

  /** The nearest name at or above this one that was listed at that second, or else one that was listed later. */
  listingFor(name: string, second: number): ListedName | undefined {
    const { names, removed } = this;
    if (!names.nearest(name) && !(second < removed.latest && removed.covers(name))) return undefined;
    const listings = lineageOf(name.slice(-LONGEST_NAME))
      .flatMap((domain) => [
        names.has(domain) ? { domain, listedAt: names.listedAt(domain) } : undefined,
        removed.listingOf(domain, second),
      ])
      .filter((listing) => listing !== undefined);
    const listing = listings.find(({ listedAt }) => listedAt <= second) ?? listings[0];
    const allowedSince = listing && this.allowedSince(name);
    if (!listing || allowedSince === undefined) return listing;
    // An allow doesn't undo a lookup that ran into the listing before the allow was made.
    return listing.listedAt <= second && second < allowedSince ? listing : undefined;
  }

  save(directory: string): void {
    const { cursor, checkedAt, filter, profile, names } = this;
    if (!cursor || this.version === this.savedVersion) return;
    replaceFile(join(directory, LIST_FILE), listFileOf({ cursor, checkedAt, filter, profile, names }));
    this.savedVersion = this.version;
  }

  async refresh(client: Client, profile: SensorProfile | undefined, signal: AbortSignal): Promise<void> {
    const began = this.now;
    const filter = profile ? `${profile.type},${profile.min_confidence}` : 'none';
    if (profile !== this.profile) this.applyEntries(profile);
    if (filter !== this.filter || !(await this.follow(client, signal))) {
      await this.download(client, filter, signal);
      if (!(await this.follow(client, signal))) return;
    }
    this.checkedAt = began;
  }

  private get now(): number {
    return Math.floor(this.clock() / SECOND);
  }

  private applyEntries(profile: SensorProfile | undefined): void {
    const entries = (kind: EntryKind) => (profile?.[`${kind}s`] ?? []).map((domain) => ({ domain, kind }));
    const before = this.overlay;
    this.profile = profile;
    this.overlay = new Overlay(profile ? hash('sha1', JSON.stringify(profile)) : '', [
      ...entries('allow'),
      ...entries('block'),
    ]);
    for (const name of before.allows) if (!this.overlay.allows.has(name)) this.onListed(name);
  }

  private async download(client: Client, filter: string, signal: AbortSignal): Promise<void> {
    const names = new NameSet();
    const isSameFilter = filter === this.filter;
    let second = 0;
    const take = (lines: string[]): void => {
      const { now } = this;
      for (const line of lines) {
        const space = line.indexOf(' ');
        if (space >= 0) second = Number(line.slice(space + 1));
        const name = space < 0 ? line : line.slice(0, space);
        const known = this.names.has(name)
          ? this.names.listedAt(name) || second
          : this.listingTime(second, isSameFilter);
        names.add(name, Math.min(known, now));
      }
    };
    this.cursor = await client.sensorList(take, { times: true, signal });
    if (isSameFilter) this.removed.addReplacedList(this.names, this.now);
    this.names = names;
    this.filter = filter;
    this.onListed();
  }

  /** Tells whether it caught up. */
  private async follow(client: Client, signal: AbortSignal): Promise<boolean> {
    const updates = Boolean(this.profile?.min_confidence);
    try {
      for (let page = 0; page < MOST_PAGES; page++) {
        const { data, next, more } = await client.changes(this.cursor ?? '', {
          limit: PAGE,
          updates,
          times: true,
          signal,
        });
        for (const change of data) this.apply(change);
        this.cursor = next;
        if (!more) return true;
      }
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 410)) throw error;
    }
    return false;
  }

  private apply({ action, threat, at }: ChangesPage['data'][number]): void {
    const { names, profile, now } = this;
    const { domain, timestamp } = threat;
    const secondOf = (time: string): number => Math.floor(Date.parse(time) / SECOND);
    const passes = !profile || passesFilter({ types: profile.type, minConfidence: profile.min_confidence }, threat);
    if (action !== 'removed' && passes) {
      if (names.has(domain)) return;
      names.add(domain, Math.min(this.listingTime(secondOf(timestamp), action === 'added'), now));
      this.onListed(domain);
    } else if (names.has(domain)) {
      if (at) this.removed.add({ domain, listedAt: names.listedAt(domain) }, Math.min(secondOf(at), now));
      names.delete(domain);
    }
  }

  /** A name that is new to the server's list was listed after the last check, whatever the server's clock says. */
  private listingTime(stated: number, isNewToList: boolean): number {
    return isNewToList ? Math.max(stated, this.checkedAt) : stated;
  }
}
