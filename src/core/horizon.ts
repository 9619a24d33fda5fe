/** How far back an account may read. */
export interface Horizon {
  /** The place in the log at which the account's audience last changed. Cursors from before that are stale. */
  cursorsFrom: number;
  /** The log's position, and the threats' latest `dateAdded`, when the account was created. */
  joinedSeq: number;
  joinedDate: number;
}

/** The service itself, and the sandbox, may read everything. */
export function horizonOf(account: Horizon | undefined): Horizon {
  const { cursorsFrom = 0, joinedSeq = 0, joinedDate = 0 } = account ?? {};
  return { cursorsFrom, joinedSeq, joinedDate };
}
