import type { ThreatType } from '../../core/threat.js';
import type { Clock } from '../../core/time.js';

/** One step of a DNS lookup. It stays on the site unless its name is listed or a detector reports it. */
export interface Lookup {
  /** `missing` is a real NXDOMAIN, as far as the log can tell. `asked` is only for logs that show no replies. */
  outcome: 'asked' | 'resolved' | 'missing' | 'blocked';
  /** In lower case, with no final dot. */
  name: string;
  /** Names that the lookup led to: CNAME targets, or the rule that blocked it. */
  aliases?: readonly string[];
  addresses?: readonly string[];
  client?: string;
  time: number;
}

/**
 * One DNS query, whatever its outcome. A reader emits each query exactly once, from the query's log line or else from
 * the reply's.
 */
export interface Query {
  /** In lower case, with no final dot. */
  name: string;
  client?: string;
  time: number;
}

/** An attack or threat found in a log. If `host` is set, `addresses` are the addresses of that host. */
export interface Finding {
  host?: string;
  addresses: readonly string[];
  type: ThreatType;
  /** If this is 0, the finding raises an alert at its own site and is never sent as a report. */
  confidence: number;
  reason: string;
  time: number;
  /** The client that asked for the name, if a detector made this finding. */
  client?: string;
  /** A watch or a pattern from the server made this finding, so the site's daily limit on named lookups applies. */
  isOrdered?: boolean;
}

/**
 * The highest confidence for a name that an attacker chose, such as a download host. The attacker may have named an
 * innocent site, so this is too low to list the name.
 */
export const HINT = 0.3;

export interface Sink {
  query(query: Query): void;
  /** Called when the log gives a client's host name. */
  hostName(client: string, name: string): void;
  lookup(lookup: Lookup): void;
  finding(finding: Finding): void;
}

export interface Site {
  clock: Clock;
  /** Whether an address is one of the site's own. */
  isHome(address: string): boolean;
  warn(message: string): void;
}

/** Reads one line, and tells whether it is in this format at all. It may keep state from line to line. */
export type LineReader = (line: string) => boolean;

export type JsonLine = Record<string, unknown>;

export type LogFormat =
  | { name: string; text: (sink: Sink, site: Site) => LineReader }
  | { name: string; json: (sink: Sink, site: Site) => (record: JsonLine) => boolean };

export function dnsName(text: string): string {
  return (text.endsWith('.') ? text.slice(0, -1) : text).toLowerCase();
}
