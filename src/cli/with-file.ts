import { basename } from 'node:path';
import { Failure } from '../core/failure.js';
import { excerpt } from '../core/text.js';

export function nameOfFile(path: string): string {
  return path === '-' ? 'stdin' : basename(path);
}

/** Runs work on a user's file, and puts the file's name into the message of any failure. */
export async function naming<Result>(path: string, verb: string, work: () => Promise<Result>): Promise<Result> {
  try {
    if (/^https?:\/\//i.test(path))
      throw new Failure('That is a URL; subscribe to it with "reefbell feeds add", or download it first.');
    return await work();
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    throw new Failure(`Can't ${verb} ${path === '-' ? 'standard input' : excerpt(path, 300)}. ${error.message}`);
  }
}
