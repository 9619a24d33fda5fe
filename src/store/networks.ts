import { promisify } from 'node:util';
import { deflateRawSync, inflateRaw } from 'node:zlib';
import type { NetworkRow } from '../core/networks.js';
import { Networks } from '../core/networks.js';
import { bumpVersion } from './state.js';
import type { Session } from './store.js';

/** The table is stored in parts of this size, because a backup puts thousands of rows on one line. */
const PART_SIZE = 8000;

/** Packs a table of network owners, and returns a function that stores it. The packing then needs no write lock. */
export function networksWriter(sourceId: number, rows: readonly NetworkRow[]): (session: Session) => Promise<void> {
  const text = deflateRawSync(Networks.pack(rows), { level: 1 }).toString('base64');
  const parts = Array.from({ length: Math.ceil(text.length / PART_SIZE) }, (_, part) => ({
    part,
    sourceId,
    content: text.slice(part * PART_SIZE, (part + 1) * PART_SIZE),
  }));
  return async (session) => {
    await session.query.deleteFrom('networks').execute();
    await session.insert('networks', parts);
    await bumpVersion(session, 'networksVersion');
  };
}

export async function dropNetworksOf(session: Session, sourceId: number): Promise<void> {
  const { numDeletedRows } = await session.query
    .deleteFrom('networks')
    .where('sourceId', '=', sourceId)
    .executeTakeFirstOrThrow();
  if (numDeletedRows > 0) await bumpVersion(session, 'networksVersion');
}

export async function readNetworks({ query }: Session): Promise<Networks> {
  const parts = await query.selectFrom('networks').select('content').orderBy('part').execute();
  if (parts.length === 0) return Networks.NONE;
  const packed = Buffer.from(parts.map(({ content }) => content).join(''), 'base64');
  return new Networks(await promisify(inflateRaw)(packed, { chunkSize: 2 ** 20 }));
}
