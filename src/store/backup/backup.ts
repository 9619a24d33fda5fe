import { sql } from 'kysely';
import { batchesBySize } from '../../core/collections.js';
import type { Progress } from '../../core/progress.js';
import { isoTime } from '../../core/time.js';
import { MIGRATIONS } from '../migrate.js';
import type { Session, Store } from '../store.js';
import { PRIMARY_KEYS, type Tables } from '../tables.js';
import { BACKUP_VERSION, type Heading, type Page, type Trailer, writeLines } from './file.js';

const PAGE = 5000;
/** The change log needs smaller pages, because each of its rows holds up to a thousand changes. */
const LOG_PAGE = 100;
/** A restore refuses a line of over 64 MB, and JSON's escapes can make a text up to six times as long. */
const MOST_TEXT_IN_A_LINE = 8_000_000;
/**
 * The tables that a backup leaves out. Only running nodes need the journal, and a feed's objects are fetched again. A
 * restored lease would belong to a dead process, and a restored sign-in or one-time link would work a second time.
 */
const LEFT_OUT: string[] = [
  'migrations',
  'journal',
  'feedObjects',
  'leases',
  'signIns',
  'invites',
] satisfies (keyof Tables)[];

/** Writes the store as it was at one moment, without holding up any writer. Gives the number of rows. */
export function backUp(store: Store, path: string, now: number, onProgress?: Progress): Promise<number> {
  return store.snapshot(async (session) => {
    let total = 0;
    async function* values(): AsyncGenerator<Heading | Page | Trailer> {
      yield { reefbell_backup: BACKUP_VERSION, format: MIGRATIONS.length, created_at: isoTime(now) };
      for (const [table, key] of Object.entries(PRIMARY_KEYS).filter(([name]) => !LEFT_OUT.includes(name))) {
        for (
          let rows = await pageOf(session, table, key);
          rows[0];
          rows = await pageOf(session, table, key, rows.at(-1))
        ) {
          const columns = Object.keys(rows[0]);
          for (const some of batchesBySize(rows.map(Object.values), textSizeOf, MOST_TEXT_IN_A_LINE))
            yield { table, columns, rows: some };
          total += rows.length;
          onProgress?.('Copying', total);
        }
      }
      yield { total_rows: total };
    }
    await writeLines(path, values());
    return total;
  });
}

function textSizeOf(cells: unknown[]): number {
  return cells.reduce<number>((sum, cell) => sum + (typeof cell === 'string' ? cell.length : 0), 0);
}

async function pageOf(
  { query }: Session,
  table: string,
  key: string[],
  last?: Record<string, unknown>,
): Promise<Record<string, unknown>[]> {
  const order = sql.join(key.map((column) => sql.ref(column)));
  const rest = last ? sql`where (${order}) > (${sql.join(key.map((column) => last[column]))})` : sql``;
  return (
    await sql<
      Record<string, unknown>
    >`select * from ${sql.table(table)} ${rest} order by ${order} limit ${table === 'changeBlocks' ? LOG_PAGE : PAGE}`.execute(
      query,
    )
  ).rows;
}
