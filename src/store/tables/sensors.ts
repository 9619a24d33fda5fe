import type { Audience } from '../../core/audience.js';
import type { Made } from '../../core/principal.js';

export interface Sensor extends Made {
  id: string;
  name: string;
  sourceId: number;
  /** Null for the operator's own. */
  accountId: string | null;
  hash: string;
  status: 'pending' | 'approved' | 'revoked';
  hourlyListings: number;
  /** The listings that it has caused in the hour that began at `hourStart`. */
  hourStart: number;
  hourListings: number;
  createdAt: number;
  heardAt: number | null;
  /** It matches that profile's list. */
  profileId: string | null;
  /** 1 if the row stands for the server's own resolver for that profile. Such a sensor has no usable token. */
  isResolver: 0 | 1;
  /** From its last report of health. */
  checkedInAt: number | null;
  readAt: number | null;
  understoodAt: number | null;
  linesRead: number | null;
  linesUnderstood: number;
  spooledBatches: number;
  /** 1 if its logs have shown blocks and never a query, so that looking back can find nothing. */
  lacksQueries: 0 | 1;
  /** Roughly how much its reports took in the store while it waited for approval. */
  pendingBytes: number;
}

/** The answer that a batch got, so that the same batch again changes nothing. */
export interface StoredReceipt {
  sourceId: number;
  batchId: string;
  answer: string;
  at: number;
}

export interface ThreatBlocks {
  sourceId: number;
  audience: Audience;
  threatId: number;
  amount: number;
}

export interface MinuteBlocks {
  sourceId: number;
  audience: Audience;
  start: number;
  amount: number;
}
