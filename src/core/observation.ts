import type { Report } from './evidence.js';

export interface Block {
  domain: string;
  count: number;
  seenAt: number;
}

export interface Answer {
  domain: string;
  addresses: readonly string[];
  seenAt: number;
}

/** The valid items of one sensor's batch, normalised. */
export interface Observations {
  reports: Report[];
  blocks: Block[];
  answers: Answer[];
}
