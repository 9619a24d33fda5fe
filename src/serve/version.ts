import { readFileSync } from 'node:fs';

/**
 * The path works because this module is two folders below the package's root in the source, the build and the bundle.
 */
export const PACKAGE_ROOT: URL = new URL('../../', import.meta.url);

export const VERSION: string = JSON.parse(readFileSync(new URL('package.json', PACKAGE_ROOT), 'utf8')).version;

/** A hash of the source that this program was built from. scripts/ready.js writes it. */
export function buildDigest(): string {
  return readFileSync(new URL('dist/.built', PACKAGE_ROOT), 'utf8');
}
