import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Cursor } from '../../core/cursor.js';
import { currentEdition, type Edition, listEditions } from '../../core/edition.js';
import { Unavailable } from '../../core/failure.js';
import { THREAT_TYPES } from '../../core/threat.js';
import type { Clock } from '../../core/time.js';
import { removedBetween } from '../../store/changes.js';
import type { Session } from '../../store/store.js';
import { firstThreatIdFrom, listedAsOf, stretchesRescored } from '../../store/threats.js';
import type { Follower } from '../follower.js';

/** Threat ids in one part. Ids are the same on every node, and so then are the bytes. */
const PART_SIZE = 16_384;

/** The threats of one stretch of ids, oldest first. It never changes, so what is made from it can be kept. */
export interface Part {
  /** Unique in this process. */
  id: number;
  /** Each name and a line feed. */
  names: Buffer;
  /** For each name, its place in THREAT_TYPES and its confidence in hundredths. */
  types: Uint8Array;
  scores: Uint8Array;
}

/** All active threats at one place in the log. */
export interface Snapshot {
  cursor: Cursor;
  /** Unix seconds. */
  modified: number;
  parts: Part[];
}

let partsMade = 0;

/** Keeps a snapshot, and brings it up to date part by part when it is asked for. */
export class Snapshots {
  private parts = new Map<number, Part>();
  private latest: Snapshot | undefined;
  private building: Promise<Snapshot> | undefined;

  /** Only with `followsScores` does a change of confidence make a new edition. */
  constructor(
    private readonly session: Session,
    private readonly follower: Follower,
    private readonly clock: Clock,
    private readonly followsScores: boolean,
  ) {}

  async current(): Promise<Snapshot> {
    const { state } = this.follower;
    const edition = currentEdition(this.followsScores ? state : listEditions(state), this.clock());
    const cursor = this.latest?.cursor;
    if (this.latest && cursor?.epoch === state.epoch && cursor.seq >= edition.seq) return this.latest;
    if (this.latest && this.follower.isFailing) return this.latest;
    this.building ??= this.build(edition).finally(() => {
      this.building = undefined;
    });
    // While the store is away, the last good list is better than none.
    return this.building.catch(
      (error: unknown) => (error instanceof Unavailable && this.latest) || Promise.reject(error),
    );
  }

  private async build({ seq, stamp }: Edition): Promise<Snapshot> {
    const { session, latest: before } = this;
    const { epoch, floor } = this.follower.state;
    const since = before?.cursor.epoch === epoch && before.cursor.seq >= floor ? before.cursor.seq : 0;
    const parts = new Map(since > 0 ? this.parts : []);

    const stale = new Set(since > 0 ? (await removedBetween(session, since, seq)).map(partOf) : []);
    if (this.followsScores && since > 0)
      for (const index of await stretchesRescored(session, since, PART_SIZE)) stale.add(index);
    for (let id = await firstThreatIdFrom(session, since + 1); id !== undefined && id <= seq; ) {
      stale.add(partOf(id));
      id = await firstThreatIdFrom(session, (partOf(id) + 1) * PART_SIZE);
    }
    for (const index of stale) {
      const threats = await listedAsOf(session, seq, index * PART_SIZE, (index + 1) * PART_SIZE - 1);
      if (threats.length === 0) parts.delete(index);
      else {
        parts.set(index, {
          id: ++partsMade,
          names: Buffer.from(`${threats.map(({ domain }) => domain).join('\n')}\n`, 'latin1'),
          types: Uint8Array.from(threats.map(({ type }) => THREAT_TYPES.indexOf(type))),
          scores: Uint8Array.from(threats.map(({ confidence }) => Math.round(confidence * 100))),
        });
      }
      await nextTurn();
    }

    this.parts = parts;
    this.latest = {
      cursor: { epoch, seq },
      // A commit that was slow to land can join an edition that is already out.
      modified: Math.max(stamp, (before?.modified ?? 0) + 1),
      parts: [...parts].sort(([a], [b]) => a - b).map(([, part]) => part),
    };
    return this.latest;
  }
}

function partOf(threatId: number): number {
  return Math.floor(threatId / PART_SIZE);
}
