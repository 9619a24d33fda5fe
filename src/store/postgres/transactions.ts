import type pg from 'pg';
import { Unavailable } from '../../core/failure.js';
import { SECOND } from '../../core/time.js';
import type { Session } from '../store.js';
import type { UnfiledSubjects } from '../unfiled-subjects.js';
import { patiently } from './patience.js';
import { postgresSession, type Run } from './session.js';
import { Statistics } from './statistics.js';

const CHECK_INTERVAL: number = 3 * SECOND;
/** After a failure to connect, transactions that queued up behind it fail at once. */
const REST: number = SECOND / 4;

/** Runs transactions of any length, and gives one up when the server itself stops answering. */
export class Transactions {
  private down: { error: unknown; until: number } | undefined;
  private readonly statistics = new Statistics();

  constructor(
    private readonly pool: pg.Pool,
    private readonly unfiled: UnfiledSubjects,
    private readonly runOn: (client: pg.PoolClient) => Run,
    private readonly explain: (error: unknown) => unknown,
    private readonly ping: () => Promise<unknown>,
  ) {}

  async run<Result>(begin: string, end: string, work: (session: Session) => Promise<Result>): Promise<Result> {
    const client = await this.connect();
    const run = this.runOn(client);
    let isOpen = true;
    const release = (isBroken: boolean): void => {
      if (isOpen) client.release(isBroken);
      isOpen = false;
    };
    const watchdog = setInterval(() => this.ping().catch(() => release(true)), CHECK_INTERVAL);
    try {
      await run(begin);
      const result = await work(postgresSession(run, this.unfiled, this.statistics));
      await run(end);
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

  private async connect(): Promise<pg.PoolClient> {
    if (this.down && performance.now() < this.down.until) throw this.down.error;
    return patiently(() => this.pool.connect()).catch((cause: unknown) => {
      this.down = { error: this.explain(cause), until: performance.now() + REST };
      throw this.down.error;
    });
  }
}
