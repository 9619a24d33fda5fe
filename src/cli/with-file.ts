import type { FileHandle } from 'node:fs/promises';
import { basename } from 'node:path';
import { Failure } from '../core/failure.js';
import { excerpt } from '../core/text.js';
import { openFile } from '../formats/input/file.js';

export function nameOfFile(path: string): string {
  return path === '-' ? 'stdin' : basename(path);
}

/** Opens a user's file, and names it in any failure. */
export async function withFile<Result>(
  path: string,
  verb: string,
  work: (file: FileHandle) => Promise<Result>,
): Promise<Result> {
  let file: FileHandle | undefined;
  try {
    if (/^https?:\/\//i.test(path))
      throw new Failure('That is a URL; subscribe to it with "reefbell feeds add", or download it first.');
    file = await openFile(path);
    return await work(file);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    throw new Failure(`Can't ${verb} ${path === '-' ? 'standard input' : excerpt(path, 300)}. ${error.message}`);
  } finally {
    await file?.close();
  }
}
