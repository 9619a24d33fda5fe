import type { ThreatRecord } from '../contract/common.js';
import { backOff } from './back-off.js';
import { type ApiError, type ConnectionError, isTransient } from './errors.js';
import { pause } from './pause.js';
import type { Transport } from './transport.js';

/** The server sends a keep-alive every 15 seconds, so this much silence means that three in a row were missed. */
const LONGEST_SILENCE = 50_000;

/** `reset` means that the cursor was stale: fetch the whole list again. */
export type StreamEvent<Threat = ThreatRecord> =
  { action: 'added' | 'updated' | 'removed'; cursor: string; threat: Threat } | { action: 'reset'; cursor: string };

export interface StreamOptions {
  /** A cursor to resume from. Without one, the stream starts now. */
  after?: string;
  /** Aborting this signal ends the iteration. */
  signal?: AbortSignal;
  /** Called each time that the stream connects, with the current cursor. */
  onOpen?(cursor: string): void;
  onRetry?(error: ApiError | ConnectionError | undefined, wait: number): void;
}

/** Follows the stream across drops, restarts, 429s and 5xxs, with no gap and no repeat. Other errors are thrown. */
export async function* followStream<Threat>(
  transport: Transport,
  wanted: Record<string, string | undefined>,
  { after, signal, onOpen, onRetry }: StreamOptions,
): AsyncGenerator<StreamEvent<Threat>> {
  let cursor = after;
  for (let failures = 0; !signal?.aborted; failures++) {
    let fault: ApiError | ConnectionError | undefined;
    try {
      let isOpen = false;
      for await (const { id, event, data } of framesOf(transport, { after: cursor, ...wanted }, signal)) {
        if (id === undefined) continue;
        cursor = id;
        failures = 0;
        if (!isOpen) onOpen?.(cursor);
        isOpen = true;
        if (event === 'reset') yield { action: 'reset', cursor };
        else if (data && (event === undefined || event === 'removed' || event === 'updated'))
          yield { action: event ?? 'added', cursor, threat: JSON.parse(data) };
      }
    } catch (error) {
      if (signal?.aborted) return;
      if (!isTransient(error)) throw error;
      fault = error;
    }
    const wait = backOff(failures, fault);
    onRetry?.(fault, wait);
    await pause(wait, signal);
  }
}

/**
 * Parses server-sent events. The libraries that run on Node 20 drop an event with no data, and the stream's first event
 * has only the cursor.
 */
async function* framesOf(
  transport: Transport,
  query: Record<string, string | undefined>,
  signal: AbortSignal | undefined,
): AsyncGenerator<Partial<Record<'id' | 'event' | 'data', string>>> {
  const check = ({ headers }: Response): void => {
    if (!headers.get('content-type')?.startsWith('text/event-stream')) transport.lost(new SyntaxError());
  };
  let rest = '';
  for await (const chunk of transport.chunks('/v1/threats/feed', { query, signal }, LONGEST_SILENCE, check)) {
    const frames = (rest + chunk).split('\n\n');
    rest = frames.pop() ?? '';
    for (const frame of frames) yield Object.fromEntries(frame.split('\n').map((line) => line.split(/: (.*)/s, 2)));
  }
}
