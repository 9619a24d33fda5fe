import type Database from 'better-sqlite3';
import { connect } from './sqlite/connect.js';
import { explainFault } from './sqlite/faults.js';

const PLACE = 'the temporary files';

/** Stores numbered pages of text in a temporary database, whose file disappears even if the process is killed. */
export class Scratch {
  private readonly database = connect('').exec(`
    pragma journal_mode = off;
    pragma cache_size = -2000;
    create table pages (page integer primary key, text);
    begin`);
  private readonly insert: Database.Statement = this.database.prepare('insert into pages values (?,?)');
  private readonly select: Database.Statement = this.database.prepare('select text from pages where page = ?').pluck();

  write(page: number, text: string): void {
    explained(() => this.insert.run(page, text));
  }

  read(page: number): string {
    return explained(() => this.select.get(page) as string);
  }

  close(): void {
    this.database.close();
  }
}

export function explained<Result>(work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw explainFault(error, PLACE);
  }
}
