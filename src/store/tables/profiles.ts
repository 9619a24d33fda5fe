import type { Audience } from '../../core/audience.js';
import type { BlockReason } from '../../core/block-link.js';
import type { EditDate } from '../../core/edition.js';
import type { Made } from '../../core/principal.js';
import type { ThreatType } from '../../core/threat.js';
import type { TransferRefusal } from '../../core/transfer-refusals.js';

/** One network's own list. Its secrets are kept as they are: a transfer is signed with one, and its page shows both. */
export interface Profile extends EditDate, Made {
  id: string;
  /** Null for the operator's own. */
  accountId: string | null;
  name: string;
  /** These three are lists with spaces between. No types means all. */
  types: string;
  fromRanges: string;
  notify: string;
  minConfidence: number;
  /** The profile whose entries this one inherits. `types` and `minConfidence` are then copies of the parent's. */
  parentId: string | null;
  token: string;
  tsigSecret: string;
  oldToken: string | null;
  oldTsigSecret: string | null;
  oldUntil: number;
  /** Identifies the profile in DoH and DoT. Whoever has this id can resolve names, and can do nothing else. */
  resolverId: string;
  /** The address ranges whose DNS queries are filtered by this profile, separated by spaces. */
  clients: string;
  /** A POST with this secret links the caller's address to the profile, as `linked`. */
  linkSecret: string;
  linked: string | null;
  linkedUntil: number;
  /** How long its lookups are kept. Null is the usual length. */
  history: number | null;
  /** 1 for the profile of the network that the server itself is on. */
  isLocal: 0 | 1;
  /** Whether its filtering resolvers, and those of its descendants, also block the names that fit a campaign. */
  blocksCampaigns: 0 | 1;
  /** The places in the log at which its list last changed by its own doing, and at which its filter did. */
  seq: number;
  filterSeq: number;
  /** The serial that it was given at `seq`. */
  serial: number;

  createdAt: number;
}

/** One that has ended is kept for as long as the log is, for incremental transfers. */
export interface ProfileEntry {
  profileId: string;
  domain: string;
  kind: 'allow' | 'block';
  fromSeq: number;
  toSeq: number | null;
  /** When it stopped applying. */
  endedAt: number | null;
  createdAt: number;
  expiresAt: number;
}

export interface ProfileFetch {
  profileId: string;
  address: string;
  way: 'transfer' | 'list';
  at: number;
  serial: number;
}

/** The last refused zone transfer from one address. */
export interface ProfileRefusal {
  profileId: string;
  address: string;
  reason: TransferRefusal;
  at: number;
}

/** One device's blocked lookups of one name. The address and the name are empty where the site doesn't share them. */
export interface BlockedLookup {
  profileId: string;
  domain: string;
  address: string;
  deviceName: string;
  /** The list that blocked it. */
  audience: Audience;
  reason: BlockReason;
  via: string;
  type: ThreatType | null;
  count: number;
  lastAt: number;
}

/** Someone on a profile's network asks for a blocked name to be allowed. */
export interface AllowRequest {
  profileId: string;
  domain: string;
  message: string;
  askedAt: number;
}

/** A resolver of the profile has seen the lookup with which the dashboard tests a device. */
export interface DeviceTest {
  profileId: string;
  code: string;
  at: number;
}
