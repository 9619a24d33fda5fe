/** A fault that the user can mend. Its message names the cause and the remedy, and is shown without a stack trace. */
export class Failure extends Error {}

/** The store can't take this now, but may later. */
export class Unavailable extends Failure {}

/** The store's file can't be read as one. */
export class Damaged extends Failure {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function codeOf(error: unknown): string {
  return error instanceof Error && 'code' in error ? String(error.code) : '';
}

const SYSTEM_CAUSES: Record<string, string> = {
  EACCES: 'permission denied',
  EPERM: 'permission denied',
  ENOENT: 'no such file or directory',
  EISDIR: 'it is a directory',
  ENOTDIR: 'part of the path is a file',
  EEXIST: 'a file is in the way',
  EROFS: 'the file system is read-only',
  ENOSPC: 'the disk is full',
};

/** A file-system error in a few plain words. */
export function causeOf(error: unknown): string {
  return SYSTEM_CAUSES[codeOf(error)] ?? messageOf(error);
}
