import { LRUCache } from 'lru-cache';
import { mergeInherited, Overlay } from '../core/overlay.js';
import { ownEntriesAt, parentIdOf } from '../store/profiles.js';
import type { Store } from '../store/store.js';

const MOST_ENTRIES_KEPT = 200_000;

/** The profiles' allows and blocks. Each profile's are read from the store when they are first needed. */
export class Overlays {
  private readonly kept = new LRUCache<string, Overlay>({
    maxSize: MOST_ENTRIES_KEPT,
    sizeCalculation: ({ allows, blocks }) => 5 + allows.size + blocks.size,
  });

  constructor(private readonly store: Store) {}

  forget(): void {
    this.kept.clear();
  }

  /**
   * Returns a profile's entries as they were at one position in the log, with the entries that it inherits. It uses the
   * profile's current parent, which is right because no IXFR reaches back past a change of parent.
   */
  async at(profileId: string, seq: number): Promise<Overlay> {
    const key = `${profileId} ${seq}`;
    const known = this.kept.get(key);
    if (known) return known;
    const own = await ownEntriesAt(this.store, profileId, seq);
    const parentId = await parentIdOf(this.store, profileId);
    const inherited = parentId ? await this.at(parentId, seq) : Overlay.NONE;
    // A profile with no entries of its own shares its parent's overlay, and so also the lists that were built for it.
    const overlay = own.length > 0 ? new Overlay(key, mergeInherited([own, inherited.entries]), inherited) : inherited;
    this.kept.set(key, overlay);
    return overlay;
  }
}
