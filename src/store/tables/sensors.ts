import type { Audience } from '../../core/audience.js';
import type { Made } from '../../core/principal.js';

export interface Sensor extends Made {
  id: string;
  name: string;
  sourceId: number;
  /** Null if the sensor belongs to the operator. */
  accountId: string | null;
  hash: string;
  status: 'pending' | 'approved' | 'revoked';
  hourlyListings: number;
  /** `hourListings` counts the listings that the sensor has caused in the hour that began at `hourStart`. */
  hourStart: number;
  hourListings: number;
  createdAt: number;
  heardAt: number | null;
  /** The profile whose list the sensor matches its lookups against. */
  profileId: string | null;
  /** 1 if the row stands for the server's own resolver for that profile. Such a sensor has no usable token. */
  isResolver: 0 | 1;
  /** These fields come from the sensor's last health report. */
  checkedInAt: number | null;
  readAt: number | null;
  understoodAt: number | null;
  linesRead: number | null;
  linesUnderstood: number;
  spooledBatches: number;
  /** 1 if the sensor's logs have shown only blocked lookups. A search for earlier lookups can then find nothing. */
  lacksQueries: 0 | 1;
  /** Roughly how many bytes the sensor's reports took in the store while it waited for approval. */
  pendingBytes: number;
}

/** The answer that a batch got. If the batch is sent again, it gets the same answer and changes nothing. */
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
