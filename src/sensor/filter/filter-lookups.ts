import { EventEmitter, once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { isWildcard } from '../../core/address.js';
import type { BlockCause } from '../../core/block-link.js';
import { MOST_UNRECORDED_BYTES } from '../../dns/resolver/limits.js';
import { LOOKUPS_DROPPED, readLookupLine } from '../../dns/resolver/lookup-lines.js';
import type { Query } from '../../formats/logs/events.js';
import type { Chunk, Input } from '../chunks.js';
import type { Detectors } from '../detectors/index.js';
import type { Lookups } from '../history/lookups.js';
import type { Matcher } from '../matcher.js';

const CHUNK_SIZE: number = 2 ** 17;
const MOST_DEVICE_TESTS = 20;

/** Holds the filtering resolver's lookups until an agent reads them. It outlasts an agent that has to start again. */
export class FilterLookups {
  private readonly waiting: string[] = [];
  private readonly events = new EventEmitter();

  /** Sites that share a thread share one `room`, which counts the bytes that wait. */
  constructor(
    private readonly warn: (message: string) => void,
    private readonly room: { used: number } = { used: 0 },
  ) {}

  add(lines: string): void {
    // A site with little waiting may always add more, so that a busy or stuck site can't crowd out the others.
    if (this.room.used > MOST_UNRECORDED_BYTES && this.waiting.length > 1) return void this.warn(LOOKUPS_DROPPED);
    this.room.used += lines.length;
    const last = this.waiting.at(-1);
    if (last !== undefined && last.length < CHUNK_SIZE) this.waiting[this.waiting.length - 1] = last + lines;
    else this.waiting.push(lines);
    this.events.emit('lines');
  }

  /** Settles once there are lines to read, or after `longest` milliseconds. */
  async arrival(longest: number): Promise<void> {
    if (this.waiting.length === 0) await this.next('lines', longest);
  }

  /** Settles once all lines have been read, or after `longest` milliseconds. */
  async emptied(longest: number): Promise<void> {
    if (this.waiting.length > 0) await this.next('emptied', longest);
  }

  discard(): void {
    for (const lines of this.waiting.splice(0)) this.room.used -= lines.length;
    this.events.emit('lines');
  }

  inputFor(readLine: (line: string) => string): Input {
    const { waiting, room, events } = this;
    return {
      ended: false,
      close: async () => undefined,
      async *chunks(): AsyncGenerator<Chunk> {
        // Yield only what is waiting now, so that a busy resolver can't starve the logs.
        for (let left = waiting.length; left > 0; left--) {
          const lines = waiting.shift() ?? '';
          room.used -= lines.length;
          yield {
            log: waiting,
            header: () => [],
            bytes: Buffer.from(lines, 'latin1'),
            readLine,
            pass: () => undefined,
          };
          // Let other work run, so that updates to the list don't wait behind a long queue of lookups.
          await nextTurn();
        }
        if (waiting.length === 0) events.emit('emptied');
      },
    };
  }

  private next(event: string, longest: number): Promise<unknown> {
    return once(this.events, event, { signal: AbortSignal.timeout(longest) }).catch(() => undefined);
  }
}

export type CountedQuery = Required<Query> & { count: number };

/** What the server wants to know of the lookups that it resolves itself. A sensor has no observer. */
export interface LookupObserver {
  /** Called with the history when it opens, and with nothing when it closes. */
  useHistory(history: Lookups | undefined): void;
  onLookup(query: CountedQuery): void;
  /** A device has looked up the test name that every profile blocks. */
  onCheckName(): void;
}

export interface LookupSinks {
  observer: LookupObserver | undefined;
  matcher: Matcher;
  detectors: Detectors;
  deviceTests: string[];
  onBlocked(query: CountedQuery, cause: BlockCause): void;
}

/** Gives each of the resolver's lines to the history and the detectors, as a log's reader does. */
export function filterLineReader({
  matcher,
  detectors,
  deviceTests,
  onBlocked,
  observer,
}: LookupSinks): (line: string) => string {
  return (line) => {
    const event = readLookupLine(line);
    if (event.kind === 'device') matcher.hostName(event.client, event.deviceName);
    else if (event.kind === 'test') deviceTests.splice(0, deviceTests.push(event.code) - MOST_DEVICE_TESTS);
    else if (event.kind === 'check') observer?.onCheckName();
    else {
      const { name, client, time } = event;
      if (event.kind !== 'blocked' || event.cause.reason !== 'listed') observer?.onLookup(event);
      detectors.hear(event);
      matcher.filtered(event, event.kind === 'blocked' ? event.cause : undefined);
      if (event.kind === 'blocked') {
        detectors.see({ outcome: 'blocked', name, client, time });
        onBlocked(event, event.cause);
      } else if (event.kind === 'resolved') {
        const { aliases, addresses } = event;
        // An upstream that filters too answers with 0.0.0.0, which shows no live site.
        if (!addresses.every(isWildcard))
          detectors.lookup({ outcome: 'resolved', name, client, time, aliases, addresses });
      } else if (event.kind === 'missing') detectors.see({ outcome: 'missing', name, client, time });
    }
    return 'resolver';
  };
}
