import type { Database } from 'better-sqlite3';
import type { Session } from '../store.js';

interface Waiting {
  read(): void;
  reject(error: unknown): void;
}

/**
 * A session whose fixed reads wait until all work that is ready has asked too, and then run in one transaction.
 * Taking SQLite's read lock costs as much as a point read, and like work done in a row keeps the CPU's caches warm.
 */
export function readingTogether(session: Session, database: Database): Session {
  const waiting: Waiting[] = [];
  const readAll = database.transaction((reads: Waiting[]) => {
    for (const { read } of reads) read();
  });

  function readWaiting(): void {
    const reads = waiting.splice(0);
    try {
      readAll(reads);
    } catch (error) {
      for (const { reject } of reads) reject(error);
    }
  }

  return {
    ...session,
    repeat<Row>(text: string, values: unknown[]): Promise<Row[]> {
      return new Promise((resolve, reject) => {
        if (waiting.push({ read: () => resolve(session.repeat(text, values)), reject }) === 1)
          process.nextTick(readWaiting);
      });
    },
  };
}
