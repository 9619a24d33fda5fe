import pg from 'pg';
import { codeOf, Failure, messageOf, Unavailable, Unreachable } from '../../core/failure.js';

/**
 * The SQLSTATE codes of temporary faults: lost connections, lack of resources, shutdowns and time-outs, I/O errors,
 * writes to a standby, and lock time-outs.
 */
const PASSING = /^(?:08|53|57|58|25006|25P03|55P03)/;
/** The SQLSTATE codes for a wrong login, database or schema, and for missing rights. */
const MISCONFIGURED = /^(?:28|3D|3F|42501)/;

/** Turns the errors that an operator can fix into a sentence. Others are our bugs, and pass unchanged. */
export function explainFault(error: unknown, place: string): unknown {
  const cause = messageOf(error) || codeOf(error);
  if (error instanceof pg.DatabaseError && !PASSING.test(codeOf(error))) {
    return MISCONFIGURED.test(codeOf(error))
      ? new Unavailable(`PostgreSQL at ${place} refuses us (${cause}); check --database-url and the user's rights.`)
      : error;
  }
  return new Unreachable(`PostgreSQL at ${place} is unavailable (${cause}); check that it runs, and --database-url.`);
}

/** Returns the host, port and database of a connection URL, without the password, for use in messages. */
export function placeOf(url: string): string {
  try {
    const { host, port, database } = new pg.Client(url);
    return `${host}:${port}/${database}`;
  } catch (error) {
    const cause = codeOf(error) === 'ENOENT' ? messageOf(error) : 'percent-encode special characters in its password';
    throw new Failure(`The value of --database-url can't be used; ${cause}.`);
  }
}
