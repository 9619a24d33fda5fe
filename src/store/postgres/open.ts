import pg from 'pg';
import { Failure } from '../../core/failure.js';
import { Mutex } from '../../core/mutex.js';
import { MINUTE, SECOND } from '../../core/time.js';
import type { Store } from '../store.js';
import { UnfiledSubjects } from '../unfiled-subjects.js';
import { explainFault, placeOf } from './faults.js';
import { CHANNEL, listen } from './listen.js';
import { patiently } from './patience.js';
import { postgresSession, type Run } from './session.js';
import { Transactions } from './transactions.js';

const OLDEST_VERSION = 150_000;
/** The advisory lock's id, "reef" in ASCII. With one writer at a time, the log is in the order of the commits. */
const WRITE_LOCK = 0x72656566;
const READERS = 8;
/** The number of connections for long reads: exports, backups and loading the index. */
const SNAPSHOTS = 10;
/** The idle time-out disconnects a node that freezes during a write, so that other nodes can take the lock. */
const BEGIN_WRITE = `begin isolation level read committed;
  set local lock_timeout = '2min'; set local idle_in_transaction_session_timeout = '30s';
  select pg_advisory_xact_lock(${WRITE_LOCK})`;

export async function openPostgres(url: string): Promise<Store> {
  const place = placeOf(url);
  const types = new pg.TypeOverrides();
  // A 64-bit integer can be read as a plain number, because all stored times and counts are far below 2^53.
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const config = {
    connectionString: url,
    types,
    application_name: 'reefbell',
    connectionTimeoutMillis: 5 * SECOND,
    keepAlive: true,
    // The planner overrates queries on long arrays, and then spends ten times as long compiling them as running them.
    onConnect: (client: pg.ClientBase) => client.query('set jit = off'),
  };
  const readers = new pg.Pool({ ...config, max: READERS, query_timeout: 10 * SECOND, idleTimeoutMillis: MINUTE });
  const writers = new pg.Pool({ ...config, max: 1 + SNAPSHOTS, idleTimeoutMillis: MINUTE });
  const ignore = (): void => undefined;
  // A connection that breaks is dropped, and whatever was using it gets the error.
  for (const pool of [readers, writers]) pool.on('error', ignore).on('connect', (client) => client.on('error', ignore));
  const fail = (error: unknown): never => {
    throw explainFault(error, place);
  };
  const runOn =
    (client: pg.PoolClient): Run =>
    (text, values, name) =>
      client.query({ text, values, name }).catch(fail);
  const read: Run = (text, values, name) => patiently(() => readers.query({ text, values, name })).catch(fail);

  const unfiled = new UnfiledSubjects();
  const transactions = new Transactions(writers, unfiled, runOn, (error) => explainFault(error, place), read);

  const writes = new Mutex();

  const reading = postgresSession({ run: read, add: ({ text, values }) => read(text, values) }, unfiled);
  const store: Store = {
    ...reading,
    schemaWords: { rowId: 'bigint primary key', text: 'text collate "C"', clustered: '' },
    write: (work) => writes.run(() => transactions.run(BEGIN_WRITE, `notify ${CHANNEL}; commit`, work)),
    writeAlone: (table, row) => reading.upsert(table, [row]),
    snapshot: (work) => transactions.run('begin isolation level repeatable read read only', 'commit', work),
    listen: (wake) => listen(config, wake),
    keepCopy: async () => undefined,
    close: () => writes.run(async () => void (await Promise.all([readers.end(), writers.end()]))),
  };

  try {
    const { rows } = await read("select current_setting('server_version_num')::int as version");
    if (rows[0].version < OLDEST_VERSION)
      throw new Failure(`PostgreSQL at ${place} is too old; Reefbell needs 15 or later.`);
  } catch (error) {
    await store.close();
    throw error;
  }
  return store;
}
