import { type Cursor, parseCursor } from '../../core/cursor.js';
import { Refusal } from './refusal.js';

export function readCursor(text: string, name: string): Cursor {
  const cursor = parseCursor(text);
  if (cursor) return cursor;
  throw new Refusal(400, `${name} must be a cursor that this service gave, as an event's id or in X-Reefbell-Cursor`);
}
