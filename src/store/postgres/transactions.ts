import type pg from 'pg';
import { Unavailable } from '../../core/failure.js';
import { Mutex } from '../../core/mutex.js';
import { SECOND } from '../../core/time.js';
import type { Session } from '../store.js';
import type { UnfiledSubjects } from '../unfiled-subjects.js';
import { Inserts } from './inserts.js';
import { patiently } from './patience.js';
import { postgresSession, type Run } from './session.js';
import { Statistics } from './statistics.js';

const CHECK_INTERVAL: number = 3 * SECOND;
const MOST_IDLE_CHECKS = 3;
/** For this long after a failure to connect, other transactions fail at once instead of trying in turn. */
const REST: number = SECOND / 4;

/** Runs transactions with no time limit, but abandons one if the server or its connection stops answering. */
export class Transactions {
  private down: { error: unknown; until: number } | undefined;
  private readonly statistics = new Statistics();

  constructor(
    private readonly pool: pg.Pool,
    private readonly unfiled: UnfiledSubjects,
    private readonly runOn: (client: pg.PoolClient) => Run,
    private readonly explain: (error: unknown) => unknown,
    private readonly read: Run,
  ) {}

  async run<Result>(begin: string, end: string, work: (session: Session) => Promise<Result>): Promise<Result> {
    const client = await this.connect();
    /** The statement that awaits its answer, and how many checks have found the server idle in the meantime. */
    let waiting: { idleChecks: number } | undefined;
    // Statements are sent one at a time, because the `pg` package prints a warning if they queue up on a connection.
    const turns = new Mutex();
    const run: Run = (...statement) =>
      turns.run(() => {
        waiting = { idleChecks: 0 };
        return this.runOn(client)(...statement).finally(() => {
          waiting = undefined;
        });
      });
    let isOpen = true;
    const release = (isBroken: boolean): void => {
      if (isOpen) client.release(isBroken);
      isOpen = false;
    };
    const check = async (): Promise<void> => {
      const statement = waiting;
      if ((await this.isIdle(client)) && statement && ++statement.idleChecks >= MOST_IDLE_CHECKS) release(true);
    };
    const watchdog = setInterval(() => check().catch(() => release(true)), CHECK_INTERVAL);
    try {
      await run(begin);
      const inserts = new Inserts(run, this.statistics);
      const result = await work(postgresSession(inserts, this.unfiled));
      await inserts.run(end);
      return result;
    } catch (error) {
      if (error instanceof Unavailable) release(true);
      else await run('rollback').catch(() => release(true));
      throw error;
    } finally {
      clearInterval(watchdog);
      release(false);
    }
  }

  /**
   * Asks over another connection whether the server sees this connection as idle. A firewall can drop one connection's
   * traffic while the server itself is healthy.
   */
  private async isIdle(client: pg.PoolClient): Promise<boolean> {
    const { processID } = client as unknown as { processID: number };
    return (
      (await this.read("select 1 from pg_stat_activity where pid = $1 and state like 'idle%'", [processID])).rows
        .length > 0
    );
  }

  private async connect(): Promise<pg.PoolClient> {
    if (this.down && performance.now() < this.down.until) throw this.down.error;
    return patiently(() => this.pool.connect()).catch((cause: unknown) => {
      this.down = { error: this.explain(cause), until: performance.now() + REST };
      throw this.down.error;
    });
  }
}
