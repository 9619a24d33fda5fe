import { remember } from '../../core/collections.js';
import type { Query, Sink } from './events.js';
import { Queries } from './queries.js';

const BLOCKS_KEPT = 5000;
/** A resolver logs its reply to a blocked query within this many milliseconds of logging the block. */
const REPLY_WITHIN = 5000;

export interface Exchange extends Query {
  kind: string | undefined;
  /** The reply's code. A query has none. */
  code: string | undefined;
  /** The log says that the reply has no records. */
  isEmpty?: boolean;
}

/** Turns the query, reply and block lines of a resolver that logs no answer addresses into lookups. */
export class Exchanges {
  private logsReplies: boolean = false;
  private readonly blockedAt = new Map<string, number>();
  private readonly queries: Queries;

  constructor(private readonly sink: Sink) {
    this.queries = new Queries(sink);
  }

  /** A block is not counted as a query, since the queries are often in another file. */
  block({ name, client, time }: Query, alias: string): void {
    remember(this.blockedAt, name, time, BLOCKS_KEPT);
    this.sink.lookup({ outcome: 'blocked', name, aliases: [alias], client, time });
  }

  see({ name, client, time, kind, code, isEmpty }: Exchange): void {
    this.queries.see(`${client} ${name} ${kind}`, code !== undefined, { name, client, time });
    this.logsReplies ||= code !== undefined;
    // The resolver makes up the reply to a blocked query, so even NOERROR doesn't mean that the name resolved.
    if (code && time - (this.blockedAt.get(name) ?? Number.NEGATIVE_INFINITY) <= REPLY_WITHIN) return;
    const found = code === 'NOERROR' && !isEmpty && (kind === 'A' || kind === 'AAAA');
    const outcome = !this.logsReplies ? 'asked' : code === 'NXDOMAIN' ? 'missing' : found ? 'resolved' : undefined;
    if (outcome) this.sink.lookup({ outcome, name, client, time });
  }
}
