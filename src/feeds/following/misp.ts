import type { FileHandle } from 'node:fs/promises';
import type { Entry } from '../../core/entry.js';
import { Failure } from '../../core/failure.js';
import { plural } from '../../core/text.js';
import { DAY } from '../../core/time.js';
import { isObject, textOf } from '../../formats/documents/json/values.js';
import { walk } from '../../formats/documents/json/walk.js';
import { decode } from '../../formats/input/decode.js';
import { unpack } from '../../formats/input/unpack.js';
import { runThrough } from '../../formats/look-ahead.js';
import { readList } from '../../formats/read.js';
import { isGone } from '../fetch-fault.js';
import type { Protocol, Visit, Visited } from './protocol.js';
import { downloadPatiently, jsonIn } from './requests.js';

/** An event's id becomes part of a URL, so anything but a UUID could send the request somewhere else. */
const UUID = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

/**
 * Maps each event's UUID to its timestamp. An event without one gets a new version each time, so it is always fetched.
 */
function eventsIn(manifest: unknown, now: number): Map<string, string> {
  // PHP writes an empty object as a list.
  if (Array.isArray(manifest) && manifest.length === 0) return new Map();
  const events = Object.entries(manifest ?? {});
  if (!isObject(manifest) || !events.every(([uuid, event]) => UUID.test(uuid) && isObject(event)))
    throw new Failure("This is not a MISP feed's manifest, whose keys are the UUIDs of its events; check the address.");
  return new Map(
    events.map(([uuid, event]) => [uuid, (isObject(event) && textOf(event.timestamp)) || `unknown at ${now}`]),
  );
}

/**
 * Returns the version to store for an event. A cache may serve an older event than the manifest lists. Storing the
 * event's own, older timestamp then makes the next pull fetch it again.
 */
async function versionIn(file: FileHandle, listed: string, encoding: string | undefined): Promise<string> {
  let own = '';
  await runThrough(
    walk(decode(await unpack(file, true), encoding), {
      item: () => [],
      close(value, _isTop, path): Entry[] {
        if (path.join() === 'Event') own = textOf(value.timestamp);
        return [];
      },
    }),
  );
  return own && Number(own) < Number(listed) ? own : listed;
}

async function fetchEvent(visit: Visit, id: string, listed: string, isKnown: boolean): Promise<void> {
  const { url, feed, copy, requests, notes } = visit;
  const encoding = feed.encoding ?? undefined;
  const body = await downloadPatiently(new URL(`${id}.json${url.search}`, url), requests);
  if (!body) return;
  try {
    const reading = await readList(body.file, { encoding, usualFormat: 'misp', isList: true });
    if (reading.format !== 'misp') throw new Failure('It is not a MISP event.');
    const version = isKnown ? await versionIn(body.file, listed, encoding) : listed;
    await copy.putReading(id, version, reading);
    for (const note of reading.notes) notes.add(note);
  } finally {
    await body.file.close();
  }
}

/** A MISP feed is a manifest and one file for each event. An event is fetched if its timestamp has changed. */
export const mispFeed: Protocol = {
  format: 'misp',
  isAt: (path) => path.endsWith('/manifest.json'),
  // A MISP feed is an archive, from which old events are seldom removed.
  usualMaxAge: 365 * DAY,

  async fetchChanges(visit: Visit): Promise<Visited> {
    const { url, feed, copy, requests, onProgress } = visit;
    const body = await downloadPatiently(url, { ...requests, known: copy.isWhole ? undefined : feed });
    if (!body) return { record: {} };
    const events = eventsIn(await jsonIn(body, 'The manifest'), requests.clock());
    const stored = await copy.storedVersions('entries');
    const changed = [...events].filter(([id, version]) => stored.get(id) !== version);
    const missing: string[] = [];
    for (const [done, [id, version]] of changed.entries()) {
      onProgress?.('Fetching events', done, changed.length);
      await fetchEvent(visit, id, version, stored.has(id)).catch((error: unknown) => {
        // MISP skips an event whose file is missing, so real feeds have such events. The next pull tries each one
        // again.
        if (isGone(error) && missing.push(id) < events.size) return;
        if (error instanceof Failure) error.message = `Its event ${id} can't be read. ${error.message}`;
        throw error;
      });
    }
    if (missing.length > 0)
      visit.notes.add(`The manifest names ${plural(missing.length, 'event')} with no file, such as ${missing[0]}.`);
    for (const id of stored.keys()) if (!events.has(id)) copy.remove(id);
    const isBehind = changed.some(([id, version]) => copy.fetched.versionOf({ kind: 'entries', id }) !== version);
    return {
      record: isBehind ? { etag: null, lastModified: null } : { etag: body.etag, lastModified: body.lastModified },
    };
  },
};
