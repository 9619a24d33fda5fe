import type { Entry } from '../../core/entry.js';
import type { Oversight } from '../../core/progress.js';
import type { SubscribedFeed } from '../../store/feeds.js';
import type { FetchedObject } from '../../store/fetched-objects.js';
import type { Feed } from '../../store/tables/feeds.js';
import type { Copy } from './copy.js';
import type { Requests } from './requests.js';

/** One pull of a feed that is fetched object by object. */
export interface Visit extends Oversight {
  url: URL;
  feed: SubscribedFeed;
  copy: Copy;
  requests: Requests;
  notes: Set<string>;
}

export interface Visited {
  /** The feed's fields to save, which tell the next pull where to continue. */
  record: Partial<Feed>;
  entriesOf?(object: FetchedObject): Entry[];
  keptOfContext?(content: string): string;
}

export interface Protocol {
  format: string;
  isAt(path: string, feed: SubscribedFeed): boolean;
  /** How long after its date an entry ends, unless the operator sets another limit. */
  usualMaxAge?: number;
  /** Puts what has changed into the copy. */
  fetchChanges(visit: Visit): Promise<Visited>;
}
