import { type Cursor, formatCursor } from '../core/cursor.js';
import { USUAL_KINDS } from '../core/kinds/names.js';
import type { ShownChange } from './log.js';
import type { NamedKinds } from './threat-record.js';
import { recordFor } from './threat-record.js';

/** Whole server-sent events, encoded once for every subscriber that gets them. */
export class Frames {
  /** The events wrapped as one HTTP/1.1 chunk. */
  readonly chunked: Buffer;
  /** The events without chunk framing, for HTTP/1.0, which nginx uses towards its upstream by default. */
  readonly bare: Buffer;

  constructor(text: string) {
    const size = `${Buffer.byteLength(text).toString(16)}\r\n`;
    this.chunked = Buffer.from(`${size}${text}\r\n`);
    this.bare = this.chunked.subarray(size.length, -2);
  }
}

export const KEEP_ALIVE: Frames = new Frames(': ping\n\n');

export function startFrame(cursor: Cursor): Frames {
  return new Frames(`id: ${formatCursor(cursor)}\n\n`);
}

export function resetFrame(cursor: Cursor): Frames {
  return new Frames(`event: reset\nid: ${formatCursor(cursor)}\ndata: {}\n\n`);
}

/** Which changes a subscriber gets. `removals` includes additions, and `updates` includes both of the others. */
export type StreamEvents = 'additions' | 'removals' | 'updates';

const ACTIONS: Record<StreamEvents, readonly ShownChange['action'][]> = {
  additions: ['added'],
  removals: ['added', 'removed'],
  updates: ['added', 'removed', 'updated'],
};

export interface Interest {
  events: StreamEvents;
  kinds: NamedKinds;
}

/** Returns undefined when none of the changes is of interest. */
export function changeFrames(changes: readonly ShownChange[], { events, kinds }: Interest): Frames | undefined {
  let text = '';
  for (const change of changes) {
    if (!ACTIONS[events].includes(change.action) || !(kinds ?? USUAL_KINDS).includes(change.kind)) continue;
    const name = change.action === 'added' ? '' : `event: ${change.action}\n`;
    text += `${name}id: ${change.cursor}\ndata: ${JSON.stringify(recordFor(kinds)(change))}\n\n`;
  }
  return text === '' ? undefined : new Frames(text);
}
