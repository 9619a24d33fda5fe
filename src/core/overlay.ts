import { lineageOf, parentOf } from './domain.js';

export type EntryKind = 'allow' | 'block';

/** In a list of a zone's names, this prefix marks a name as an exception instead of a block. */
export const EXCEPTION = '!';

export interface NamedEntry {
  domain: string;
  kind: EntryKind;
}

/**
 * The entries that apply to a profile, given its own first and then each ancestor's. A profile's own entries win, so an
 * inherited entry is dropped if a nearer profile has an entry for the same name or for a parent of that name.
 */
export function mergeInherited<Entry extends NamedEntry>(layers: readonly (readonly Entry[])[]): Entry[] {
  const taken = new Set<string>();
  return layers.flatMap((layer) => {
    const kept = layer.filter(({ domain }) => taken.size === 0 || !lineageOf(domain).some((name) => taken.has(name)));
    for (const { domain } of kept) taken.add(domain);
    return kept;
  });
}

export type EntryFinder = Pick<Overlay, 'entryFor'>;

/** Finds the same entries as an overlay built from `mergeInherited`, but lets many profiles share their parent's overlay. */
export function layered(layers: readonly Overlay[]): EntryFinder {
  return {
    entryFor(domain) {
      for (const layer of layers) {
        const entry = layer.entryFor(domain);
        if (entry) return entry;
      }
      return undefined;
    },
  };
}

/** The names that a profile allows and blocks. Each entry covers its subdomains. */
export class Overlay {
  static readonly NONE: Overlay = new Overlay('', []);

  readonly allows = new Set<string>();
  readonly blocks = new Set<string>();
  /** The last two labels of each entry. No entry can affect a name that ends in other labels. */
  readonly endings = new Set<string>();
  private readonly parents = new Set<string>();

  /** `key` identifies the set of entries, so equal entries have equal keys. */
  constructor(
    readonly key: string,
    readonly entries: readonly NamedEntry[],
    /** The parent's overlay, for a profile that inherits. Work that was done for the parent needn't be done for each child. */
    readonly base?: Overlay,
  ) {
    for (const { domain, kind } of entries) {
      const lineage = lineageOf(domain);
      this.endings.add(lineage.at(-1) ?? domain);
      (kind === 'allow' ? this.allows : this.blocks).add(domain);
      for (const parent of lineage.slice(1)) this.parents.add(parent);
    }
  }

  /** The nearest entry at or above a name. */
  entryFor(domain: string): { name: string; kind: EntryKind } | undefined {
    if (this.endings.size === 0) return undefined;
    const name = lineageOf(domain).find((own) => this.allows.has(own) || this.blocks.has(own));
    return name ? { name, kind: this.allows.has(name) ? 'allow' : 'block' } : undefined;
  }

  /**
   * Whether a list leaves out a listed name's own line, because an entry decides the name. A name below a block keeps
   * its line, for consumers that block exact names only, except in a zone, where it would make a hole in the wildcard.
   */
  replaces(domain: string, isZone: boolean): boolean {
    const entry = this.entryFor(domain);
    return entry !== undefined && (isZone || entry.kind === 'allow' || entry.name === domain);
  }

  isAboveEntry(name: string): boolean {
    return this.parents.has(name);
  }

  /** The allows that a list must state: those that no other allow covers. */
  get exceptions(): string[] {
    return [...this.allows].filter((name) => this.entryFor(parentOf(name) ?? '')?.kind !== 'allow');
  }

  /**
   * What a zone needs for these entries, given which listed names it has: each block that no wildcard covers, each
   * exception, and a block for each name between an exception and its listed or blocked parent (see holes.ts).
   */
  zoneNames(isInZone: (name: string) => boolean): string[] {
    const parentsOf = (name: string): string[] => lineageOf(name).slice(1);
    const isCovered = (name: string): boolean => {
      const above = this.entryFor(parentOf(name) ?? '');
      return above ? above.kind === 'block' : parentsOf(name).some(isInZone);
    };
    const { exceptions } = this;
    const blocks = new Set([...this.blocks].filter((name) => !isCovered(name)));
    const between = exceptions.flatMap((name) => {
      const parents = parentsOf(name);
      return parents.slice(
        0,
        Math.max(
          0,
          parents.findIndex((parent) => blocks.has(parent) || isInZone(parent)),
        ),
      );
    });
    return [...blocks, ...between, ...exceptions.map((name) => EXCEPTION + name)];
  }
}
