import type { Database, Statement } from 'better-sqlite3';
import type { Outcome } from '../../core/alert.js';
import type { ThreatType } from '../../core/threat.js';
import { addTally, type Tally } from './pairs.js';

const SENT_AT_ONCE = 20_000;

/**
 * The site tells apart some outcomes that the server doesn't. `uncounted` is `blocked`, with the blocks still to be
 * added to the server's counts. `passed` is `reached`, at a time when the site's filter left the name out.
 * `address` is a block of an unlisted name that resolved to a listed address.
 * `ordered` is `detected`, by a watch or a pattern that the server chose.
 */
export type LocalOutcome = Outcome | 'uncounted' | 'passed' | 'address' | 'ordered';

export interface LocalHit extends Tally {
  domain: string;
  /** The name that was asked for, which may be below `domain`. It isn't stored. */
  name?: string;
  client: string;
  outcome: LocalOutcome;
  type?: ThreatType | null;
}

/** The part of a hit that the server hasn't been told of yet. */
export interface UnsentHit extends LocalHit {
  /** The client's number among those that asked for this name, counting from 1. It is 0 if the client is unknown. */
  number: number;
}

/** Which client asked for which listed or detected name. */
export class Hits {
  private readonly unsaved = new Map<string, Tally>();
  private readonly sql: Record<'number' | 'save' | 'unsent' | 'anyUnsent' | 'sent' | 'askers' | 'expire', Statement>;

  constructor(database: Database) {
    this.sql = {
      number: database
        .prepare(`select coalesce(
        (select number from hits where domain = @domain and client = @client),
        (select max(number) + 1 from hits where domain = @domain), 1)`)
        .pluck(),
      save: database.prepare(`
        insert into hits values (@domain, @client, @outcome, @type, @number, @count, @first, @last, @now, @count, @first)
        on conflict do update set count = count + @count, first = min(first, @first), last = max(last, @last), notedAt = @now,
          unsentFirst = iif(unsent > 0, min(unsentFirst, @first), @first), unsent = unsent + @count`),
      unsent:
        database.prepare(`select domain, client, outcome, type, number, unsent as count, unsentFirst as first, last
        from hits indexed by hits_unsent where unsent > 0 and outcome = ? limit ${SENT_AT_ONCE}`),
      anyUnsent: database.prepare('select 1 from hits indexed by hits_unsent where unsent > 0'),
      sent: database.prepare(
        'update hits set unsent = 0 where domain = @domain and client = @client and outcome = @outcome',
      ),
      askers: database.prepare("select count(distinct client) from hits where domain = ? and client != ''").pluck(),
      expire: database.prepare('delete from hits where notedAt < ? and unsent = 0'),
    };
  }

  get unsavedSize(): number {
    return this.unsaved.size;
  }

  get hasUnsent(): boolean {
    return this.sql.anyUnsent.get() !== undefined;
  }

  add({ domain, client, outcome, type, first, last, count }: LocalHit): void {
    addTally(this.unsaved, `${domain} ${client} ${outcome} ${type ?? ''}`, first, last, count);
  }

  save(now: number): void {
    for (const [key, tally] of this.unsaved) {
      const [domain, client, outcome, type] = key.split(' ');
      const number = client ? this.sql.number.get({ domain, client }) : 0;
      this.sql.save.run({ domain, client, outcome, type: type || null, number, ...tally, now });
    }
    this.unsaved.clear();
  }

  /** Returns a limited number of unsent hits with this outcome, and marks them as sent. */
  takeUnsent(outcome: LocalOutcome): UnsentHit[] {
    const hits = this.sql.unsent.all(outcome) as UnsentHit[];
    for (const hit of hits) this.sql.sent.run(hit);
    return hits;
  }

  clientsOf(domain: string): number {
    return this.sql.askers.get(domain) as number;
  }

  expire(before: number): void {
    this.sql.expire.run(before);
  }
}
