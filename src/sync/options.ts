import type { Client, ListFormat, ListOptions } from '../client/index.js';
import type { Monotonic } from '../client/monotonic.js';

export type Filter = Pick<ListOptions, 'type' | 'min_confidence' | 'limit'>;

export interface SyncOptions {
  client: Client;
  format: ListFormat;
  filter: Filter;
  output: string;
  reload?: string;
  /** The shortest time between two reloads. */
  reloadInterval: number;
  pollInterval: number;
  /** How long a file that is kept up by edits may go without being compared with the whole list. */
  checkInterval: number;
  /** Whether the key is of a kind that can open the stream and `/v1/changes`. */
  mayFollow: boolean;
  say(message: string): void;
  monotonic: Monotonic;
  signal: AbortSignal;
}
