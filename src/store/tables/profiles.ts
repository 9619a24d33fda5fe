import type { Audience } from '../../core/audience.js';
import type { BlockReason } from '../../core/block-link.js';
import type { EditDate } from '../../core/edition.js';
import type { Made } from '../../core/principal.js';
import type { ThreatType } from '../../core/threat.js';
import type { TransferRefusal } from '../../core/transfer-refusals.js';

/**
 * One network's own version of the list. Its token and TSIG secret aren't hashed, because zone transfers are signed
 * with the secret, and the profile's page shows both.
 */
export interface Profile extends EditDate, Made {
  id: string;
  /** Null if the profile belongs to the operator. */
  accountId: string | null;
  name: string;
  /** These three fields are lists, separated by spaces. An empty `types` means all threat types. */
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
  /** How long the profile's lookups are kept. Null means the default. */
  history: number | null;
  /** 1 for the profile of the network that the server itself is on. */
  isLocal: 0 | 1;
  /** Whether resolvers also block names that fit a campaign, for this profile and the profiles that inherit from it. */
  blocksCampaigns: 0 | 1;
  /**
   * `seq` is the log position of the last edit that changed the profile's list, including edits that it inherits.
   * `filterSeq` is the position of the last change to its filter.
   */
  seq: number;
  filterSeq: number;
  /** The zone serial that the profile was given at `seq`. */
  serial: number;

  createdAt: number;
}

/** A profile's own allow or block. An ended entry is kept as long as the log is, because an IXFR needs it. */
export interface ProfileEntry {
  profileId: string;
  domain: string;
  kind: 'allow' | 'block';
  fromSeq: number;
  toSeq: number | null;
  /** When the entry stopped applying. */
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

/** One device's blocked lookups of one domain. `address` and `deviceName` are empty if the site doesn't share them. */
export interface BlockedLookup {
  profileId: string;
  domain: string;
  address: string;
  deviceName: string;
  /** The audience whose list blocked the lookups. */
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
