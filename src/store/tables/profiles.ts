import type { EditDate } from '../../core/edition.js';
import type { Made } from '../../core/principal.js';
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
  token: string;
  tsigSecret: string;
  oldToken: string | null;
  oldTsigSecret: string | null;
  oldUntil: number;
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
