import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '../../core/failure.js';
import { HOUR, MINUTE, SECOND } from '../../core/time.js';
import { decode } from '../../formats/input/decode.js';
import { chunksOf } from '../../formats/input/file.js';
import { type Download, type DownloadOptions, download } from '../download.js';
import { StatusFailure } from '../fetch-fault.js';

/** If a server asks for a longer wait than this, the pull ends, and the next one is delayed by that wait. */
const LONGEST_WAIT: number = 2 * MINUTE;
const MOST_WAITS = 5;
/** Limits a whole pull, so that a slow server that always has more pages can't keep it running for ever. */
const LONGEST_PULL: number = 6 * HOUR;
const LARGEST_JSON: number = 64 * 2 ** 20;

export interface Requests extends DownloadOptions {
  beganAt: number;
}

/**
 * Makes one of a pull's many requests. It obeys Retry-After, since restarting the pull would hit the same rate limit.
 */
export async function downloadPatiently(url: URL, options: Requests): Promise<Download | undefined> {
  for (let waits = 0; ; waits++) {
    if (options.clock() - options.beganAt > LONGEST_PULL)
      throw new Failure('The pull has taken 6 hours, which is the limit; follow a smaller collection or feed.');
    try {
      return await download(url.href, options);
    } catch (error) {
      const wait = error instanceof StatusFailure ? error.retryAfter : undefined;
      if (wait === undefined || wait > LONGEST_WAIT || waits === MOST_WAITS) throw error;
      await sleep(Math.max(wait, SECOND / 10), undefined, { signal: options.signal });
    }
  }
}

/** Parses a downloaded page or manifest, and closes its file. `what` names the download in error messages. */
export async function jsonIn({ file }: Download, what: string): Promise<unknown> {
  try {
    if ((await file.stat()).size > LARGEST_JSON) throw new Failure(`${what} is larger than 64 MB, which is the limit.`);
    return JSON.parse(await text(decode(chunksOf(file))));
  } catch (error) {
    throw error instanceof SyntaxError ? new Failure(`${what} is not valid JSON; check the feed's address.`) : error;
  } finally {
    await file.close();
  }
}
