import type { Audience } from '../../core/audience.js';

/** The CrowdSec bouncers that poll with one token from one address. See publish/crowdsec/places.ts. */
export interface Bouncer {
  id: string;
  /** More than one bouncer may be polling under this id. */
  isShared: 0 | 1;
  /** The positions in the log that these bouncers may have reached, as JSON. */
  places: string;
  polledAt: number;
}

/** An address that was listed before the store was restored from a backup, and that bouncers may still ban. */
export interface LostListing {
  audience: Audience;
  value: string;
  lostAt: number;
}
