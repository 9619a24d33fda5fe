import { codeOf, Damaged, Failure, messageOf, Unavailable } from '../../core/failure.js';

export function isBusy(error: unknown): boolean {
  return /^SQLITE_(BUSY|LOCKED)/.test(codeOf(error));
}

/** Turns the SQLite errors that an operator can fix into a sentence. Others are our bugs, and pass unchanged. */
export function explainFault(error: unknown, file: string): unknown {
  const code = codeOf(error);
  if (/^SQLITE_(CORRUPT|NOTADB)/.test(code)) {
    return new Damaged(`The store ${file} is damaged; restore a backup, or move the file away to start empty.`);
  }
  if (/^SQLITE_(READONLY|CANTOPEN|PERM)/.test(code)) {
    return new Failure(`The store ${file} can't be written; fix its permissions, or choose another with --data.`);
  }
  if (code === 'SQLITE_FULL') {
    return new Unavailable(`The disk that holds ${file} is full; free some space and try again.`);
  }
  if (code.startsWith('SQLITE_IOERR')) {
    return new Unavailable(
      `The disk that holds ${file} failed or is full (${messageOf(error)}); check it and try again.`,
    );
  }
  if (isBusy(error)) {
    return new Unavailable(`Another program keeps the store ${file} to itself; close that program and try again.`);
  }
  return error;
}
