import { lineageOf } from './domain.js';

/** A profile's own allowed and blocked names. */
export class Overlay {
  static readonly NONE: Overlay = new Overlay('', []);

  readonly allows = new Set<string>();
  readonly blocks = new Set<string>();
  /** For each parent of an allowed name, one such name. */
  private readonly aboveAllows = new Map<string, string>();
  private readonly aboveBlocks = new Set<string>();
  /** The last two labels of each entry. A name that ends otherwise is none of its business. */
  readonly endings = new Set<string>();

  /** `key` is the same for the same entries. */
  constructor(
    readonly key: string,
    entries: readonly { domain: string; kind: 'allow' | 'block' }[],
  ) {
    for (const { domain, kind } of entries) {
      const lineage = lineageOf(domain);
      this.endings.add(lineage.at(-1) ?? domain);
      (kind === 'allow' ? this.allows : this.blocks).add(domain);
      for (const parent of lineage.slice(1))
        if (kind === 'allow') this.aboveAllows.set(parent, domain);
        else this.aboveBlocks.add(parent);
    }
  }

  /** The allowed name that keeps a listed one off: itself, a parent, or a subdomain that blocking it would block. */
  allowFor(name: string): string | undefined {
    return lineageOf(name).find((own) => this.allows.has(own)) ?? this.aboveAllows.get(name);
  }

  /** Whether a listed name is left out. In a zone, so is one below a block, where it could make a hole in the wildcard. */
  hides(name: string, isZone: boolean): boolean {
    if (this.endings.size === 0) return false;
    return (
      this.allowFor(name) !== undefined ||
      (isZone ? lineageOf(name).some((own) => this.blocks.has(own)) : this.blocks.has(name))
    );
  }

  isAboveBlock(name: string): boolean {
    return this.aboveBlocks.has(name);
  }

  /** The blocks that a zone needs: those that no parent's wildcard covers. */
  uncoveredBlocks(isInZone: (name: string) => boolean): string[] {
    return [...this.blocks].filter(
      (name) =>
        !lineageOf(name)
          .slice(1)
          .some((parent) => this.blocks.has(parent) || isInZone(parent)),
    );
  }
}
