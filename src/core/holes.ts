import { lineageOf } from './domain.js';

/**
 * In a zone, `*.bad.test` doesn't cover `z.y.bad.test` once `x.y.bad.test` has an entry, because `y.bad.test` then
 * exists. This gap in the wildcard is called a hole. Returns the names, such as `y.bad.test`, that need entries to fill
 * the holes: every missing name between one of `names` and its highest parent in the zone.
 */
export function fillersFor(names: Iterable<string>, isInZone: (name: string) => boolean): Set<string> {
  const fillers = new Set<string>();
  for (const name of names) {
    if (!isInZone(name)) continue;
    const parents = lineageOf(name).slice(1);
    for (const between of parents.slice(0, Math.max(0, parents.findLastIndex(isInZone))))
      if (!isInZone(between)) fillers.add(between);
  }
  return fillers;
}

/**
 * The parents at least two labels above a name, which could have a hole between them and the name. Most names have
 * none.
 */
export function farParentsOf(name: string): string[] {
  let dot = -1;
  for (let dots = 0; dots < 3; dots++) {
    dot = name.indexOf('.', dot + 1);
    if (dot < 0) return [];
  }
  return lineageOf(name).slice(2);
}
