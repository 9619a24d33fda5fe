import type { Database, Statement } from 'better-sqlite3';
import { remember } from '../../core/collections.js';
import type { Device } from '../../core/observation.js';
import { excerpt } from '../../core/text.js';
import { floorTo, HOUR } from '../../core/time.js';
import { DEVICE_MARK } from '../../dns/resolver/lookup-lines.js';
import { oneWord } from './pairs.js';

const LONGEST_CLIENT = 64;
const MOST_CLIENTS = 200_000;

/** The site's clients: how many there are, and their host names. */
export class Clients {
  /**
   * Maps a client's address, as written in the log, to its stored form. The map is emptied every hour, so that each
   * active client's last-seen time is saved once an hour.
   */
  private readonly known = new Map<string, string>();
  private readonly unsaved = new Map<string, string | null>();
  private readonly devices = new Map<string, Device>();
  private hour: number = 0;
  private readonly sql: Record<'save' | 'host' | 'count' | 'expire', Statement>;

  constructor(database: Database) {
    this.sql = {
      save: database.prepare(`insert into clients values (?, ?, ?)
        on conflict do update set host = coalesce(excluded.host, host), seenAt = excluded.seenAt`),
      host: database.prepare('select host from clients where client = ?').pluck(),
      count: database.prepare('select count(*) from clients').pluck(),
      expire: database.prepare(`delete from clients
        where seenAt < ? or client in (select client from clients order by seenAt desc limit -1 offset ${MOST_CLIENTS})`),
    };
  }

  get count(): number {
    return this.sql.count.get() as number;
  }

  /** Records a client and returns its stored form, or an empty string if the log names no client. */
  note(given: string | undefined): string {
    if (!given) return '';
    const known = this.known.get(given);
    if (known) return known;
    // The string is copied, because a slice would keep the whole log line in memory.
    const client = Buffer.from(oneWord(given).slice(0, LONGEST_CLIENT)).toString();
    if (client === given) remember(this.known, client, client, MOST_CLIENTS / 4);
    if (!this.unsaved.has(client)) this.unsaved.set(client, null);
    return client;
  }

  name(given: string, host: string): void {
    const client = this.note(given);
    if (client) this.unsaved.set(client, excerpt(host, 253));
    this.devices.delete(client);
  }

  deviceOf(client: string): Device {
    const known = this.devices.get(client);
    if (known) return known;
    const name = this.unsaved.get(client) ?? (this.sql.host.get(client) as string | null | undefined);
    const device = { address: client.split(DEVICE_MARK, 1)[0] ?? '', name: name || null };
    remember(this.devices, client, device, MOST_CLIENTS / 20);
    return device;
  }

  save(now: number): void {
    for (const [client, host] of this.unsaved) this.sql.save.run(client, host, now);
    this.unsaved.clear();
    if (this.hour !== floorTo(now, HOUR)) this.known.clear();
    this.hour = floorTo(now, HOUR);
  }

  expire(before: number): void {
    this.sql.expire.run(before - HOUR);
  }
}
