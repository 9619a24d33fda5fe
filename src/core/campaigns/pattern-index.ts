import { type HostParts, partsOfHost } from '../host-parts.js';
import { fitsPattern, maskDigits, maskedParts, type NamePattern, SHORTEST_FIXED } from './pattern.js';

const BITS_PER_LETTER = 5;
const CODE_MASK: number = 2 ** (BITS_PER_LETTER * SHORTEST_FIXED) - 1;

/** The code of the last four characters. Different texts may share a code. */
function nextCode(code: number, text: string, at: number): number {
  return ((code << BITS_PER_LETTER) | (text.charCodeAt(at) & 31)) & CODE_MASK;
}

/** Finds the patterns that a name fits, in a time that hardly grows with the number of patterns. */
export class PatternIndex<Item extends { pattern: NamePattern }> {
  /** Indexes into `items`, keyed by the code of each pattern's first four fixed characters. */
  private readonly byStart = new Map<number, number[]>();

  constructor(readonly items: readonly Item[]) {
    for (const [place, { pattern }] of items.entries()) {
      let code = 0;
      for (let at = 0; at < SHORTEST_FIXED; at++) code = nextCode(code, pattern.fixed, at);
      const places = this.byStart.get(code);
      if (places) places.push(place);
      else this.byStart.set(code, [place]);
    }
  }

  /** The first of the items that a name fits. */
  find(name: string): Item | undefined {
    return this.items.length === 0 ? undefined : this.findAll(name)[0];
  }

  /** All the items that a name fits, in their original order. */
  findAll(name: string): Item[] {
    // Splitting a name costs more than scanning it, and nearly every name has no pattern's characters at all.
    const places = this.placesIn(maskDigits(name));
    const parts = places.length > 0 ? partsOfHost(name) : undefined;
    return parts ? this.fitting(maskedParts(parts), places) : [];
  }

  /** Like `findAll`, for a host that has already been split and masked. */
  findAllIn(host: HostParts): Item[] {
    return this.fitting(host, this.placesIn(`${host.subdomain}.${host.label}`));
  }

  private fitting(host: HostParts, places: number[]): Item[] {
    return places
      .sort((a, b) => a - b)
      .map((place) => this.items[place] as Item)
      .filter(({ pattern }) => fitsPattern(host, pattern));
  }

  private placesIn(text: string): number[] {
    const found: number[] = [];
    for (let at = 0, code = 0; at < text.length; at++) {
      code = nextCode(code, text, at);
      const places = this.byStart.get(code);
      if (!places) continue;
      for (const place of places) {
        const { fixed } = (this.items[place] as Item).pattern;
        if (text.startsWith(fixed, at + 1 - SHORTEST_FIXED) && !found.includes(place)) found.push(place);
      }
    }
    return found;
  }
}
