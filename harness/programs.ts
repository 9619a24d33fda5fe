import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { globSync } from 'tinyglobby';

/** Debian keeps servers off the ordinary user's path. */
export function programPath(name: string): string | undefined {
  const postgres = globSync('/usr/lib/postgresql/*/bin', {
    onlyDirectories: true,
    expandDirectories: false,
    absolute: true,
  });
  const places = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin', ...postgres];
  return places.map((place) => join(place, name)).find((path) => existsSync(path));
}

export function program(name: string): string {
  return programPath(name) ?? name;
}
