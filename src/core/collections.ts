export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export function distinct<Item>(items: Iterable<Item>): Item[] {
  return [...new Set(items)];
}

export function* batchesOf<Item>(items: readonly Item[], size: number): Generator<Item[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}

/**
 * Cuts a list into batches whose total size is at most `most`. An item that is larger than `most` gets its own batch.
 */
export function batchesBySize<Item>(items: readonly Item[], sizeOf: (item: Item) => number, most: number): Item[][] {
  const batches: Item[][] = [];
  let room = Number.NEGATIVE_INFINITY;
  for (const item of items) {
    const size = sizeOf(item);
    if (size > room) {
      batches.push([]);
      room = most;
    }
    batches.at(-1)?.push(item);
    room -= size;
  }
  return batches;
}

/**
 * A binary search over the positions from 0 to `count`. Returns the first position for which `isReached` is true, or
 * `count` if there is none. Once `isReached` is true for a position, it must be true for all later ones.
 */
export function firstPosition(count: number, isReached: (position: number) => boolean): number {
  let low = 0;
  for (let high = count; low < high; ) {
    const middle = (low + high) >> 1;
    if (isReached(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

export function addTo<Key>(counts: Map<Key, number>, key: Key, amount: number = 1): void {
  counts.set(key, (counts.get(key) ?? 0) + amount);
}

/** Sets a key as the newest, and drops the oldest tenth when the map outgrows its capacity. */
export function remember<Key, Value>(map: Map<Key, Value>, key: Key, value: Value, capacity: number): void {
  map.delete(key);
  map.set(key, value);
  if (map.size <= capacity) return;
  // Dropping one key at a time would be quadratic, because each new iterator walks over the deleted slots.
  for (const oldest of map.keys()) {
    if (map.size <= capacity * 0.9) break;
    map.delete(oldest);
  }
}
