import { closeSync, fchmodSync, fchownSync, fsyncSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { causeOf, codeOf, Failure } from '../../core/failure.js';

/** Replaces a file so that, after any crash, it is either the old one or the new one. */
export function replaceFile(
  path: string,
  pieces: Iterable<string | Uint8Array>,
  mode: number = 0o600,
  owner?: { uid: number; gid: number },
): void {
  const draft = draftOf(path);
  try {
    withSynced(draft, 'w', mode, (file) => {
      fchmodSync(file, mode);
      if (owner && process.getuid?.() === 0) fchownSync(file, owner.uid, owner.gid);
      for (const piece of pieces) writeFileSync(file, piece);
    });
    renameSync(draft, path);
    if (process.platform !== 'win32') withSynced(dirname(path), 'r', mode, () => undefined);
  } catch (error) {
    if (codeOf(error) === 'ENOSPC') rmSync(draft, { force: true });
    throw new Failure(`${path} can't be written (${causeOf(error)}).`);
  }
}

/** The temporary file's name starts with a dot, because programs that load a whole directory skip such names. */
export function draftOf(path: string): string {
  return join(dirname(path), `.${basename(path)}.draft`);
}

function withSynced(path: string, flags: string, mode: number, use: (file: number) => void): void {
  const file = openSync(path, flags, mode);
  try {
    use(file);
    fsyncSync(file);
  } finally {
    closeSync(file);
  }
}
