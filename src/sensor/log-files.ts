import { readdirSync, realpathSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { globSync, isDynamicPattern } from 'tinyglobby';
import { orElse } from '../core/failure.js';

export interface LogFile {
  path: string;
  /** The file's device and inode numbers. */
  id: string;
  stats: Stats;
  /** Whether the user asked for this file, by name or by glob. */
  named: boolean;
  /** Whether this is an older, rotated copy of a file that the user asked for. */
  rotated: boolean;
}

/** Matches the endings of rotated logs, such as `.1`, `.2.gz`, `-20260304`, `.2026-03-04` and `.old`. */
const GENERATION = /^(?:[._-]\d[\d._:T-]*|\.old)(?:\.gz)?$|^\.gz$/;

function isRotationOf(name: string, current: string): boolean {
  if (name.startsWith(current) && GENERATION.test(name.slice(current.length))) return true;
  // Zeek, and logrotate's `extension` option, put the number before the extension, as in `access.1.log`. A dot or a
  // date is required there, because `access-2.log` may be another log.
  const [, stem = '', ending = ''] = /^(.+)(\.\w+)$/.exec(current) ?? [];
  const plain = name.replace(/\.gz$/, '');
  const middle =
    stem && plain.startsWith(stem) && plain.endsWith(ending) ? plain.slice(stem.length, -ending.length) : '';
  return /^(?:\.\d|[_-]\d{4})[\d._:T-]*$/.test(middle);
}

function statOf(path: string): Stats | undefined {
  try {
    const stats = statSync(path);
    return stats.isFile() ? stats : undefined;
  } catch {
    return undefined;
  }
}

export function pathsOf(pattern: string): string[] {
  if (statOf(pattern) || !isDynamicPattern(pattern)) return [resolve(pattern)];
  return globSync(pattern, { absolute: true, expandDirectories: false });
}

/** The named files that exist and their rotated generations, oldest first. Symbolic links are followed afresh. */
export function findLogFiles(patterns: readonly string[]): LogFile[] {
  const named = new Set(patterns.flatMap(pathsOf));
  const listings = new Map<string, string[]>();
  const rotated = new Set<string>();
  for (const path of named) {
    for (const place of new Set([path, orElse(() => realpathSync(path), path)])) {
      const directory = dirname(place);
      const names = listings.get(directory) ?? orElse(() => readdirSync(directory), []);
      listings.set(directory, names);
      const current = basename(place);
      const stem = current.replace(/\.\w+$/, '');
      for (const name of names)
        if (name.startsWith(stem) && isRotationOf(name, current)) rotated.add(join(directory, name));
    }
  }

  const files = new Map<string, LogFile>();
  for (const path of new Set([...named, ...rotated])) {
    const stats = statOf(path);
    const id = `${stats?.dev}:${stats?.ino}`;
    if (stats && !files.has(id)) files.set(id, { path, id, stats, named: named.has(path), rotated: rotated.has(path) });
  }
  return [...files.values()].sort((a, b) => Number(b.rotated) - Number(a.rotated) || a.stats.mtimeMs - b.stats.mtimeMs);
}
