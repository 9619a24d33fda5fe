import type { Audience } from '../../core/audience.js';
import type { KindName } from '../../core/kinds/names.js';

/** One event of the MISP feed. It contains the threats in one range of ids. */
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
  /** `entries` come from a STIX indicator or a MISP event. `context` is a STIX object that describes other objects. */
  kind: 'entries' | 'context';
  id: string;
  part: number;
  version: string;
  /** As JSON. */
  content: string;
}
