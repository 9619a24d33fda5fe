import { createRequire } from 'node:module';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { codeOf, Failure, messageOf } from '../../core/failure.js';

/** The first connection loads SQLite's addon, which is compiled for one major version of Node. */
export function connect(file: string | Buffer, options?: Database.Options): Database.Database {
  try {
    return new Database(file, options);
  } catch (error) {
    if (codeOf(error) !== 'ERR_DLOPEN_FAILED' && !messageOf(error).includes('locate the bindings file')) throw error;
    const installedIn = join(createRequire(import.meta.url).resolve('better-sqlite3/package.json'), '../../..');
    throw new Failure(
      `SQLite is not built for Node ${process.versions.node}, as happens after an upgrade; run "npm rebuild better-sqlite3" in ${installedIn}.`,
    );
  }
}
