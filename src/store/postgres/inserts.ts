import { hash } from 'node:crypto';
import type { Run } from './session.js';
import type { Statistics } from './statistics.js';

/** The server keeps the plan of each named statement on each connection, so their number is limited. */
const MOST_NAMED = 200;
const names = new Map<string, string>();

export interface Insert {
  table: string;
  rows: number;
  /** The insert's SQL, with its parameters numbered from `$1`. */
  text: string;
  values: unknown[];
}

/**
 * Holds back a transaction's inserts until its next other statement, and then sends them as one statement. A small
 * write otherwise spends most of its time on round trips.
 */
export class Inserts {
  private waiting: Insert[] = [];

  constructor(
    private readonly send: Run,
    private readonly statistics: Statistics,
  ) {}

  readonly add = async (insert: Insert): Promise<void> => {
    // The parts of one statement can't see each other's rows, so each table may appear only once.
    if (this.waiting.some(({ table }) => table === insert.table)) await this.flush();
    this.waiting.push(insert);
  };

  /** Runs any other statement, after the inserts that came before it. */
  readonly run: Run = async (...statement) => {
    if (this.waiting.length > 0) await this.flush();
    return this.send(...statement);
  };

  private async flush(): Promise<void> {
    const inserts = this.waiting;
    this.waiting = [];
    const values: unknown[] = [];
    const parts = inserts.map((insert, at) => {
      const text = insert.text.replace(/\$(\d+)/g, (_, number: string) => `$${values.length + Number(number)}`);
      values.push(...insert.values);
      return `part${at} as (${text})`;
    });
    const text = `with ${parts.join(', ')} select`;
    if (!names.has(text) && names.size < MOST_NAMED) names.set(text, hash('sha1', text));
    await this.send(text, values, names.get(text));
    for (const { table, rows } of inserts) await this.statistics.noteWritten(this.send, table, rows);
  }
}
