import type { Client, ListFormat, ListOptions } from '../client/index.js';
import type { Monotonic } from '../client/monotonic.js';

export type Filter = Pick<ListOptions, 'type' | 'min_confidence' | 'limit'>;

export interface SyncOptions {
  client: Client;
  format: ListFormat;
  filter: Filter;
  output: string;
  reload?: string;
  /** The least time between two reloads. */
  reloadInterval: number;
  pollInterval: number;
  /** How long a file that follows changes goes without a check against the whole list. */
  checkInterval: number;
  /** Whether the key is of a kind that can open the stream and the changes. */
  mayFollow: boolean;
  say(message: string): void;
  monotonic: Monotonic;
  signal: AbortSignal;
}
