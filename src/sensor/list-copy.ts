import { hash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import type { Client } from '../client/client.js';
import { ApiError } from '../client/errors.js';
import type { ThreatRecord } from '../contract/common.js';
import type { SensorProfile } from '../contract/sensor.js';
import { Overlay } from '../core/overlay.js';
import { type Clock, SECOND } from '../core/time.js';
import { replaceFile } from '../formats/writers/replace-file.js';
import { NameSet } from './name-set.js';

const FILE = 'list-1.bin';
const HEADER_SIZE = 128;
const PAGE = 5000;
/** Further behind than this many pages, the whole list is the shorter way. */
const MOST_PAGES = 10;

/** The sensor's own copy of the list, so that matching needs no lookup to leave the site. */
export class ListCopy {
  names: NameSet = new NameSet();
  /** Nothing until there is a copy. */
  cursor: string | undefined;
  /** With no name, any may be new. */
  onListed: (name?: string) => void = () => undefined;
  /** Stands for the profile that the copy was made for. */
  private madeFor: string | undefined;
  private overlay: Overlay = Overlay.NONE;
  /** In Unix seconds. A name that is new to the copy was listed no earlier, whatever the server says. */
  private checkedAt: number = 0;
  private savedVersion: string | undefined;

  constructor(private readonly clock: Clock) {}

  /** A saved copy lets the sensor start while the server is down. One that is damaged is just fetched again. */
  static load(directory: string | undefined, clock: Clock): ListCopy {
    const copy = new ListCopy(clock);
    if (!directory || !existsSync(join(directory, FILE))) return copy;
    const bytes = readFileSync(join(directory, FILE));
    const [cursor, checksum, madeFor, checkedAt] = bytes.toString('latin1', 0, HEADER_SIZE).trim().split(' ');
    const tables = bytes.subarray(HEADER_SIZE);
    if (tables.length === 0 || Number(checksum) !== crc32(tables)) return copy;
    const words = new Uint32Array(tables.buffer, tables.byteOffset, tables.length / 4);
    // Version 1 of the state has no times after the hashes.
    const hashes = madeFor ? (2 * words.length) / 3 : words.length;
    copy.names = new NameSet(words.subarray(0, hashes), madeFor ? words.subarray(hashes) : undefined);
    Object.assign(copy, { cursor, madeFor, checkedAt: Number(checkedAt ?? 0) });
    copy.savedVersion = copy.version;
    return copy;
  }

  /** The same for the same names. */
  get version(): string {
    return `${this.cursor} ${this.madeFor}`;
  }

  /** Whether the site has itself allowed or blocked a name. */
  hides(name: string): boolean {
    return this.overlay.hides(name, true);
  }

  save(directory: string): void {
    if (!this.madeFor || this.version === this.savedVersion) return;
    const tables = [this.names.slots, this.names.times].map(
      (words) => new Uint8Array(words.buffer, words.byteOffset, words.byteLength),
    );
    const checksum = tables.reduce((sum, table) => crc32(table, sum), 0);
    const header = `${this.cursor} ${checksum} ${this.madeFor} ${this.checkedAt}`;
    replaceFile(join(directory, FILE), [header.padEnd(HEADER_SIZE), ...tables]);
    this.savedVersion = this.version;
  }

  async refresh(client: Client, profile: SensorProfile | undefined, signal: AbortSignal): Promise<void> {
    const began = this.now;
    const madeFor = hash('sha1', JSON.stringify(profile ?? null)).slice(0, 16);
    if (madeFor !== this.overlay.key) {
      const entries = (kind: 'allow' | 'block') => (profile?.[`${kind}s`] ?? []).map((domain) => ({ domain, kind }));
      this.overlay = new Overlay(madeFor, [...entries('allow'), ...entries('block')]);
    }
    if (madeFor !== this.madeFor || !(await this.follow(client, profile, signal))) {
      await this.download(client, signal);
      this.madeFor = madeFor;
      if (!(await this.follow(client, profile, signal))) return;
    }
    this.checkedAt = began;
  }

  private get now(): number {
    return Math.floor(this.clock() / SECOND);
  }

  private async download(client: Client, signal: AbortSignal): Promise<void> {
    const names = new NameSet();
    let second = 0;
    const take = (lines: string[]): void => {
      const { now } = this;
      for (const line of lines) {
        const space = line.indexOf(' ');
        if (space >= 0) second = Number(line.slice(space + 1));
        const name = space < 0 ? line : line.slice(0, space);
        if (!this.overlay.hides(name, false)) names.add(name, this.listingTime(name, second, now));
      }
    };
    this.cursor = await client.sensorList(take, { times: true, signal });
    this.names = names;
    this.onListed();
  }

  /** Tells whether it caught up. */
  private async follow(client: Client, profile: SensorProfile | undefined, signal: AbortSignal): Promise<boolean> {
    const updates = Boolean(profile?.min_confidence);
    try {
      for (let page = 0; page < MOST_PAGES; page++) {
        const { data, next, more } = await client.changes(this.cursor ?? '', { limit: PAGE, updates, signal });
        for (const { action, threat } of data) this.apply(threat, action !== 'removed' && this.wants(threat, profile));
        this.cursor = next;
        if (!more) return true;
      }
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 410)) throw error;
    }
    return false;
  }

  private wants({ domain, type, confidence }: ThreatRecord, profile: SensorProfile | undefined): boolean {
    if (!profile) return true;
    return (
      profile.type.includes(type) && confidence + 1e-9 >= profile.min_confidence && !this.overlay.hides(domain, false)
    );
  }

  private apply({ domain, timestamp }: ThreatRecord, isListed: boolean): void {
    if (!isListed) this.names.delete(domain);
    else if (!this.names.has(domain)) {
      this.names.add(domain, this.listingTime(domain, Date.parse(timestamp) / SECOND, this.now));
      this.onListed(domain);
    }
  }

  private listingTime(name: string, stated: number, now: number): number {
    const known = this.names.has(name) ? this.names.listedAt(name) || stated : Math.max(stated, this.checkedAt);
    return Math.min(known, now);
  }
}
