import { distinct } from '../../core/collections.js';
import { Failure } from '../../core/failure.js';
import {
  type Checkpoint,
  readCheckpoint,
  readDataTile,
  readNamesTile,
  TILE_WIDTH,
  tilePath,
} from '../../formats/certificate-log.js';
import type { Screening } from '../../ingest/screening.js';
import { type SubscribedFeed, updateFeed } from '../../store/feeds.js';
import type { Store } from '../../store/store.js';
import { isGone, StatusFailure } from '../fetch-fault.js';
import { urlOf } from '../subscriptions.js';
import { downloadPatiently, type Requests } from './requests.js';

/** A log has hundreds of millions of entries, so a new follower starts only this many tiles before the end. */
const FIRST_TILES = 16;
/** A follower that is far behind catches up over several pulls, so that other feeds get their turn. */
const MOST_TILES = 1000;
/** A full data tile has about 400 kB. */
const LARGEST_TILE: number = 32 * 2 ** 20;

/** The next entry to read, and the checkpoint's origin line, which identifies the log. */
interface LogPosition {
  origin: string;
  next: number;
}

export interface CertificateLog extends Checkpoint {
  /** Ends in a slash. */
  prefix: URL;
}

/** Guesses from the URL alone. A log's URL is a folder or its checkpoint, but a list's has an extension or a query. */
export function mayBeCertificateLog({ pathname, search }: URL): boolean {
  return search === '' && !/\.[a-z][a-z\d]{1,4}$/i.test(pathname);
}

/** Object stores answer 403 for a file that they don't have. */
function isAbsent(error: unknown): boolean {
  return isGone(error) || (error instanceof StatusFailure && error.status === 403);
}

async function bytesAt(url: URL, requests: Requests, largest: number): Promise<Buffer | undefined> {
  const body = await downloadPatiently(url, requests).catch((error: unknown) =>
    isAbsent(error) ? undefined : Promise.reject(error),
  );
  if (!body) return undefined;
  try {
    const { size } = await body.file.stat();
    return (await body.file.read(Buffer.alloc(Math.min(size, largest)), 0, Math.min(size, largest), 0)).buffer;
  } finally {
    await body.file.close();
  }
}

/** Looks for a certificate log's checkpoint at the feed's URL. Returns undefined if the feed is an ordinary list. */
export async function findCertificateLog(
  feed: SubscribedFeed,
  requests: Requests,
): Promise<CertificateLog | undefined> {
  const prefix = new URL(urlOf(feed));
  if (!mayBeCertificateLog(prefix) || feed.digest) return undefined;
  const isNamed = prefix.pathname.endsWith('/checkpoint');
  prefix.pathname = prefix.pathname.replace(/\/checkpoint$|\/*$/, '/');
  const mustBeLog = isNamed || feed.position !== null;
  const bytes = await bytesAt(new URL(`${prefix}checkpoint`), requests, 1000).catch((error: unknown) =>
    // If the feed is an ordinary list, its server may answer a request for `checkpoint` with any error.
    !mustBeLog && error instanceof StatusFailure && error.status !== 429 && error.status < 502
      ? undefined
      : Promise.reject(error),
  );
  const checkpoint = bytes && readCheckpoint(bytes.toString());
  if (checkpoint) return { ...checkpoint, prefix };
  if (mustBeLog)
    throw new Failure(
      "The log has no checkpoint at its address; give a static Certificate Transparency log's monitoring prefix.",
    );
  return undefined;
}

/**
 * Checks the entries after the saved position against watches and campaigns, and saves the position after each tile.
 * Returns whether the log has more entries to read.
 */
export async function followCertificateLog(
  store: Store,
  feed: SubscribedFeed,
  log: CertificateLog,
  screening: Screening,
  requests: Requests,
): Promise<boolean> {
  const { origin, size } = log;
  const saved: LogPosition | null = JSON.parse(feed.position ?? 'null');
  const isNew = saved?.origin !== origin;
  let next = saved && !isNew ? saved.next : TILE_WIDTH * Math.max(0, Math.floor(size / TILE_WIDTH) - FIRST_TILES);
  const save = (): Promise<unknown> =>
    store.write((session) =>
      updateFeed(session, feed.sourceId, { position: JSON.stringify({ origin, next } satisfies LogPosition) }),
    );
  const tiles = new TileReader(log, requests);

  if (next === size && isNew) await save();
  for (let count = 0, hasStarted = !isNew; next < size && count < MOST_TILES; count++) {
    const tile = Math.floor(next / TILE_WIDTH);
    const [first, width] = [tile * TILE_WIDTH, Math.min(TILE_WIDTH, size - tile * TILE_WIDTH)];
    const entries = await tiles.read(tile, width);
    // A new feed skips missing tiles until the log serves one. After that, a missing tile fails the pull, and the next pull asks again.
    if (!entries && (hasStarted || first + width === size))
      throw new Failure(`The log doesn't serve its tile ${tilePath(tile, width)}.`);
    if (entries && entries.length < width)
      throw new Failure(`The log's tile ${tilePath(tile, width)} has too few entries.`);
    const fresh = (entries ?? []).slice(next - first, width);
    await screening.take(fresh.flatMap((names, at) => distinct(names).map((value) => ({ line: next + at, value }))));
    next = first + width;
    hasStarted ||= entries !== undefined;
    if (hasStarted) await save();
  }
  return next < size;
}

/** Prefers names tiles, which are a twentieth of the size, for as long as the log has them. */
class TileReader {
  private hasNamesTiles: boolean = true;

  constructor(
    private readonly log: CertificateLog,
    private readonly requests: Requests,
  ) {}

  async read(tile: number, width: number): Promise<string[][] | undefined> {
    const names = this.hasNamesTiles ? await this.fetch('names', tile, width) : undefined;
    if (names) return readNamesTile(names);
    const data = await this.fetch('data', tile, width);
    if (data) this.hasNamesTiles = false;
    return data && readDataTile(data);
  }

  /** A log may delete a partial tile as soon as the full tile exists. */
  private async fetch(kind: 'names' | 'data', tile: number, width: number): Promise<Buffer | undefined> {
    const bytes = await bytesAt(
      new URL(`${this.log.prefix}tile/${kind}/${tilePath(tile, width)}`),
      this.requests,
      LARGEST_TILE,
    );
    return bytes ?? (width < TILE_WIDTH ? this.fetch(kind, tile, TILE_WIDTH) : undefined);
  }
}
