import type { Audience } from '../../core/audience.js';

/** The CrowdSec bouncers that poll with one token from one address. See publish/crowdsec/places.ts. */
export interface Bouncer {
  id: string;
  /** More than one bouncer may be polling under this id. */
  isShared: 0 | 1;
  /** As JSON: where in the log they may stand. */
  places: string;
  polledAt: number;
}

/** An address that bouncers may hold, and that was listed in a history which a restore has replaced. */
export interface LostListing {
  audience: Audience;
  value: string;
  lostAt: number;
}
