import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { distinct } from '../../core/collections.js';
import { fillersFor } from '../../core/holes.js';
import type { Overlay } from '../../core/overlay.js';
import { EXCEPTION } from '../../core/overlay.js';
import { fitsInZone } from '../../formats/writers/lists.js';
import type { Contents } from '../../replica/index/keeper.js';
import type { Nested } from '../../replica/index/nesting.js';
import type { Part } from '../../replica/index/parts.js';
import type { Graded } from '../../replica/index/threat-index.js';
import type { FairQueue, Requester } from './fair-queue.js';
import { admits, type Selection, select } from './selection.js';

/**
 * An ending is the last two labels of a name. With up to this many, searching for each is quicker than reading every
 * name.
 */
const FEW_ENDINGS = 30;

/** How a profile's overlay of allows and blocks affects one part of the list. */
interface Touch {
  /**
   * The part's names, by position, that share their last two labels with an overlay entry. No other name can be
   * affected.
   */
  near?: ReadonlyMap<number, string>;
  except?: Selection['except'];
  /** The part's names that are parents of the overlay's entries. */
  aboveEntries?: [name: string, graded: Graded][];
}

const UNTOUCHED: Touch = {};

export interface Wish {
  selection: Selection;
  overlay: Overlay;
  /** Whether the list is a response policy zone, in which a name also covers its subdomains. */
  isZone: boolean;
}

/**
 * Fits a list to one profile. It works out which names the profile's overlay removes from the shared parts, and which
 * names must be appended. A part that the overlay doesn't affect stays shared with other profiles.
 */
export class Tailor {
  private readonly touches = new LRUCache<string, Touch>({
    maxSize: 1_000_000,
    sizeCalculation: ({ near }) => 4 + 2 * (near?.size ?? 0),
  });
  private readonly fillers = new WeakMap<Nested, LRUCache<string, string[]>>();

  constructor(private readonly queue: FairQueue) {}

  /** Returns the selection for one part, without the names that the overlay replaces. */
  async fitted(part: Part, wish: Wish, requester: Requester): Promise<Selection> {
    const { except } = await this.touchOf(part, wish, requester);
    return except ? { ...wish.selection, except } : wish.selection;
  }

  /**
   * Returns the names that follow the parts: the overlay's blocks and exceptions. A zone also gets the names that close
   * the holes in its wildcards (see `fillersFor`). If a limit has cut the list, `limited` gives each part's selection,
   * because the filter alone then doesn't show which names are included.
   */
  async tail(
    { parts, nested }: Contents,
    wish: Wish,
    requester: Requester,
    limited?: readonly Selection[],
  ): Promise<string[]> {
    const { selection, overlay, isZone } = wish;
    if (!isZone) return [...overlay.blocks, ...overlay.exceptions.map((name) => EXCEPTION + name)];
    const above = new Set<string>();
    for (const part of overlay.endings.size > 0 ? parts : [])
      for (const [name, graded] of (await this.touchOf(part, wish, requester)).aboveEntries ?? [])
        if (admits(selection, graded)) above.add(name);
    const kept =
      limited && (await this.keptOf(parts, limited, (name) => nested.has(name) || above.has(name), requester));
    const isIn = (name: string): boolean =>
      kept?.has(name) ?? (admits(selection, nested.get(name)) && !overlay.replaces(name, true));
    const close = (): Promise<string[]> => this.queue.run(requester, () => [...fillersFor(nested.keys(), isIn)].sort());

    const known =
      this.fillers.get(nested) ??
      new LRUCache<string, string[]>({ maxSize: 200_000, sizeCalculation: (names) => 10 + names.length });
    this.fillers.set(nested, known);
    const key = `${selection.types} ${selection.least} ${overlay.key}`;
    const fillers = nested.size === 0 ? [] : kept ? await close() : (known.get(key) ?? (await close()));
    if (!kept) known.set(key, fillers);
    const own = overlay.zoneNames((name) => above.has(name) && (kept?.has(name) ?? true));
    return distinct([...fillers, ...own]).filter(fitsInZone);
  }

  private async keptOf(
    parts: readonly Part[],
    selections: readonly Selection[],
    matters: (name: string) => boolean,
    requester: Requester,
  ): Promise<Set<string>> {
    const kept = new Set<string>();
    for (const [at, part] of parts.entries())
      await this.queue.run(requester, () =>
        select(part, selections[at] as Selection, (name) => matters(name) && kept.add(name)),
      );
    return kept;
  }

  private async touchOf(part: Part, wish: Wish, requester: Requester): Promise<Touch> {
    const { overlay, isZone } = wish;
    if (overlay.endings.size === 0) return UNTOUCHED;
    const key = `${part.id} ${overlay.key} ${isZone}`;
    const known = this.touches.get(key);
    if (known) return known;
    const { near } = overlay.base ? await this.touchOf(part, { ...wish, overlay: overlay.base }, requester) : UNTOUCHED;
    // Many profiles can share one overlay, so another request may have done the work while this one waited.
    return this.queue.run(requester, () => {
      const touch = this.touches.get(key) ?? touchOf(part, overlay, isZone, near);
      this.touches.set(key, touch);
      return touch;
    });
  }
}

/** Each name is copied, because a slice would keep the text of the whole part in memory. */
function namesEndingIn(part: Part, endings: readonly string[]): [place: number, name: string][] {
  if (endings.length <= FEW_ENDINGS && !endings.some((ending) => part.names.includes(`${ending}\n`))) return [];
  const wanted = new Set(endings);
  const found: [number, string][] = [];
  for (const [place, name] of part.names.toString('latin1').split('\n').entries())
    if (wanted.has(name.slice(name.lastIndexOf('.', name.lastIndexOf('.') - 1) + 1)))
      found.push([place, Buffer.from(name, 'latin1').toString('latin1')]);
  return found;
}

function touchOf(part: Part, overlay: Overlay, isZone: boolean, nearBase: Touch['near']): Touch {
  const unsearched = [...overlay.endings].filter((ending) => !overlay.base?.endings.has(ending));
  const near = new Map([...(nearBase ?? []), ...namesEndingIn(part, unsearched)].sort(([a], [b]) => a - b));
  if (near.size === 0) return UNTOUCHED;
  const places = new Set<number>();
  const aboveEntries: Touch['aboveEntries'] = [];
  for (const [place, name] of near) {
    if (overlay.replaces(name, isZone)) places.add(place);
    else if (overlay.isAboveEntry(name))
      aboveEntries.push([name, { type: part.types[place] as number, score: part.scores[place] as number }]);
  }
  return {
    near,
    except: places.size > 0 ? { places, key: hash('sha1', [...places].join(), 'base64') } : undefined,
    aboveEntries,
  };
}
