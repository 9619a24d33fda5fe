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

/** True when the log can't tell what happened since: it is another log, or the changes are no longer kept. */
export function isStale(cursor: Cursor, log: { epoch: string; floor: number; head: number }): boolean {
  return cursor.epoch !== log.epoch || cursor.seq < log.floor || cursor.seq > log.head;
}
