import type { ThreatType } from '../../core/threat.js';
import type { ListBody } from './assemble.js';
import type { Chunk } from './value-lists.js';

// Implements version 2.2 of the Safe Browsing update protocol. It sends full hashes, so Firefox never has to contact
// the server about a page that its user visits.

/** Firefox chooses its warning page by the middle word of a table's name. */
export const FIREFOX_TABLES: Record<string, readonly ThreatType[]> = {
  'reefbell-phish-digest256': ['phishing'],
  'reefbell-malware-digest256': ['malware', 'botnet', 'exploit'],
};

const SECONDS_TO_NEXT_UPDATE = 1800;
const HASH_SIZE = 32;

/**
 * A chunk's number comes from its checksum, so every node gives the same numbers. The numbers are all even, so that
 * Firefox never reports consecutive ones as a range such as `4-5`.
 */
function numberOfChunk({ crc }: Chunk): number {
  return 2 + 2 * (crc >>> 3);
}

/**
 * Answers a request such as `reefbell-phish-digest256;a:4,18`, which names the chunks that Firefox has. The answer
 * deletes those that are no longer current, and adds those that are missing.
 */
export async function firefoxUpdate(
  request: string,
  chunksOf: (types: readonly ThreatType[]) => Promise<Chunk[]>,
): Promise<ListBody['pieces']> {
  const text = (line: string) => (): Buffer => Buffer.from(`${line}\n`);
  const pieces: ListBody['pieces'] = [text(`n:${SECONDS_TO_NEXT_UPDATE}`)];
  for (const [table, types] of Object.entries(FIREFOX_TABLES)) {
    const line = request.split('\n').find((each) => each.startsWith(`${table};`));
    if (line === undefined) continue;
    const had = new Set(/;a:([\d,-]+)/.exec(line)?.[1]?.split(','));
    const current = new Map((await chunksOf(types)).map((chunk) => [`${numberOfChunk(chunk)}`, chunk]));
    const gone = [...had].filter((number) => !current.has(number));
    pieces.push(text(`i:${table}`), ...(gone.length > 0 ? [text(`ad:${gone.join()}`)] : []));
    for (const [number, { size, bytes }] of current)
      if (!had.has(number)) pieces.push(text(`a:${number}:${HASH_SIZE}:${size}`), bytes);
  }
  return pieces;
}
