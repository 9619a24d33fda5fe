import { Failure } from '../../core/failure.js';
import { readList } from '../../formats/read.js';
import { isGone } from '../fetch-fault.js';
import { entryOf } from '../subscriptions.js';
import type { Protocol, Visit, Visited } from './protocol.js';
import { downloadPatiently } from './requests.js';

const MOST_FILES = 200;

/** Fetches one file if it has changed. A file's version in the copy is its digest, a space, and its ETag. */
async function fetchFile(visit: Visit, number: number, stored: string | undefined): Promise<void> {
  const { feed, copy, requests } = visit;
  const url = new URL(visit.url);
  if (number > 0) url.pathname = url.pathname.replace(/(?:\.\w+)?$/, `-${number}$&`);
  const [digest, etag] = stored?.split(/ (.*)/) ?? [];
  const body = await downloadPatiently(url, { ...requests, known: { etag: etag || null, lastModified: null } });
  try {
    if (!body || body.digest === digest) return;
    const options = { encoding: feed.encoding ?? undefined, usualFormat: entryOf(feed)?.format, isList: true };
    await copy.putReading(`${number}`, `${body.digest} ${body.etag ?? ''}`, await readList(body.file, options));
  } finally {
    await body?.file.close();
  }
}

/** A list whose publisher starts a new file whenever the last one is full: list.txt, list-1.txt, list-2.txt and so on. */
export const numberedFiles: Protocol = {
  format: 'domains',
  isAt: (_path, feed) => entryOf(feed)?.isNumbered === true,
  async fetchChanges(visit: Visit): Promise<Visited> {
    const stored = await visit.copy.storedVersions('entries');
    for (let number = 0; number < MOST_FILES; number++) {
      try {
        await fetchFile(visit, number, stored.get(`${number}`));
      } catch (error) {
        if (number === 0 || !isGone(error)) throw error;
        for (const id of stored.keys()) if (Number(id) >= number) visit.copy.remove(id);
        return { record: {} };
      }
    }
    throw new Failure(`The feed has more than ${MOST_FILES} numbered files, which is the limit; check its address.`);
  },
};
