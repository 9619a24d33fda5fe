import type { Audience } from '../../core/audience.js';
import type { KindName } from '../../core/kinds/names.js';

/** The threats of one stretch of ids, as the MISP feed gives them. */
export interface MispEvent {
  kind: KindName;
  audience: Audience;
  number: number;
  createdAt: number;
  /** In seconds. MISP fetches an event again only if this has risen, so every change raises it. */
  timestamp: number;
}

/** A piece of what was read from a followed STIX object or MISP event. See feeds/following/copy.ts. */
export interface FeedObject {
  sourceId: number;
  /** The entries of an indicator or an event, or a STIX object that only says something about others. */
  kind: 'entries' | 'context';
  id: string;
  part: number;
  version: string;
  /** As JSON. */
  content: string;
}
