import type { Database } from 'better-sqlite3';
import type { Session } from '../store.js';
import { sqliteSession } from './session.js';

/**
 * A connection whose fixed reads share one transaction for each turn of the event loop, since taking and
 * leaving SQLite's read lock costs as much as a point read.
 */
export class Glance {
  readonly session: Session;
  private ending: NodeJS.Immediate | undefined;

  constructor(
    private readonly database: Database,
    explain: (error: unknown) => unknown,
  ) {
    const session = sqliteSession(database, explain);
    this.session = {
      ...session,
      repeat: (text, values) => {
        if (!this.ending) this.begin();
        return session.repeat(text, values);
      },
    };
  }

  /** The next read sees all that is committed. */
  end(): void {
    clearImmediate(this.ending);
    this.ending = undefined;
    if (this.database.inTransaction) this.database.exec('commit');
  }

  close(): void {
    this.end();
    this.database.close();
  }

  private begin(): void {
    this.database.exec('begin');
    this.ending = setImmediate(() => this.end());
  }
}
