/** A fault that the user can fix. Its message names the cause and the remedy, and is shown without a stack trace. */
export class Failure extends Error {}

/** What the user named doesn't exist. */
export class Missing extends Failure {}

/** The caller's role doesn't permit this. */
export class Forbidden extends Failure {}

/** The caller has tried too often, and may try again after `wait` milliseconds. */
export class Throttled extends Failure {
  constructor(
    message: string,
    readonly wait: number,
  ) {
    super(message);
  }
}

/** The store can't do this now, but may be able to later. */
export class Unavailable extends Failure {}

/** Nothing answers at the database's address. */
export class Unreachable extends Unavailable {}

/** A node can't answer until its index is in memory. */
export class Loading extends Unavailable {
  constructor() {
    super('This node is loading its index');
  }
}

/** The caller who asked for the work is no longer waiting for it. */
export class Abandoned extends Error {}

/** The store's file is not a readable database. */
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

/** What `attempt` returns, or `otherwise` if `attempt` throws. */
export function orElse<Value>(attempt: () => Value, otherwise: Value): Value {
  try {
    return attempt();
  } catch {
    return otherwise;
  }
}
