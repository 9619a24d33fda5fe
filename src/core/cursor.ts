/** A place in the change log: everything up to `seq` has been seen. */
export interface Cursor {
  epoch: string;
  seq: number;
}

export function formatCursor({ epoch, seq }: Cursor): string {
  return `${epoch}-${seq}`;
}

export function parseCursor(text: string): Cursor | undefined {
  const [, epoch, seq] = /^([0-9a-f]{8})-(\d{1,15})$/.exec(text) ?? [];
  return epoch ? { epoch, seq: Number(seq) } : undefined;
}

/** The extent of the log. A restore starts a new epoch. */
export interface LogExtent {
  epoch: string;
  /** The newest change, and the newest that retention has dropped. */
  head: number;
  floor: number;
}

/**
 * True when the log can't tell what happened since: it is another log, the changes are no longer kept, or the cursor is
 * from before `notBefore`, where its holder's audience changed.
 */
export function isStale({ epoch, seq }: Cursor, log: LogExtent, notBefore: number): boolean {
  return epoch !== log.epoch || seq < Math.max(log.floor, notBefore) || seq > log.head;
}
