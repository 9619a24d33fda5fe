/** A place in the change log: everything up to `seq` has been seen. */
export interface Cursor {
  /** Names the transaction that reached this place. See store/marks.ts. */
  tag: string;
  seq: number;
}

export function formatCursor({ tag, seq }: Cursor): string {
  return `${tag}-${seq}`;
}

export function parseCursor(text: string): Cursor | undefined {
  const [, tag, seq] = /^([0-9a-f]{8})-(\d{1,15})$/.exec(text) ?? [];
  return tag ? { tag, seq: Number(seq) } : undefined;
}

export interface LogExtent {
  /** `head` is the newest change's sequence number. `floor` is that of the newest change that retention has deleted. */
  head: number;
  floor: number;
  /** The tag of the transaction that reached the head. */
  headTag: string;
}

export function headOf({ headTag, head }: LogExtent): Cursor {
  return { tag: headTag, seq: head };
}
