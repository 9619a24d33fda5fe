import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Audience } from '../../core/audience.js';
import { batchesOf } from '../../core/collections.js';
import { lineageOf } from '../../core/domain.js';
import { fillersFor } from '../../core/holes.js';
import type { Overlay } from '../../core/overlay.js';
import { THREAT_TYPES } from '../../core/threat.js';
import { fitsInZone } from '../../formats/writers/lists.js';
import type { Pin } from '../../replica/index/pin.js';
import type { Graded } from '../../replica/index/threat-index.js';
import { changesBetween } from '../../store/changes.js';
import type { Session } from '../../store/store.js';
import { admits, type Selection } from '../lists/selection.js';

/** If more names than this have changed, sending the whole zone is quicker than working out the difference. */
const MOST_CHANGED = 500_000;
const AT_ONCE = 2000;
/**
 * With up to this many changed profile entries, searching the index for each is quicker than one pass for all of them.
 */
const FEW_ENTRIES = 20;
const SEGMENTS_AT_ONCE = 8;

/**
 * For each name that has changed since a position in the change log, records how the name was listed at that position.
 */
export class Past {
  readonly names = new Map<string, Graded | undefined>();

  constructor(
    private readonly session: Session,
    private readonly audience: Audience,
    private readUpTo: number,
  ) {}

  /** Reads the log up to `seq`. Returns false if too many names have changed. */
  async readTo(seq: number): Promise<boolean> {
    while (this.readUpTo < seq) {
      const rows = await changesBetween(
        this.session,
        { kinds: ['domain'], audience: this.audience },
        this.readUpTo,
        seq,
        AT_ONCE,
      );
      for (const { value: domain, action, type, confidence, confidenceBefore } of rows) {
        if (this.names.has(domain)) continue;
        const score = Math.round(100 * (confidenceBefore ?? confidence));
        this.names.set(domain, action === 'added' ? undefined : { type: THREAT_TYPES.indexOf(type), score });
      }
      this.readUpTo = rows[AT_ONCE - 1]?.seq ?? seq;
      if (this.names.size > MOST_CHANGED) return false;
      if (this.readUpTo < seq) await nextTurn();
    }
    return true;
  }
}

export interface Span {
  /** The index as it was at the end of the span. */
  pin: Pin;
  selection: Selection;
  past: Past;
  overlays: readonly [then: Overlay, now: Overlay];
}

/**
 * Works out an IXFR. It finds every name that may have been added or removed, builds that part of the zone as it was
 * and as it is now, and compares the two.
 */
export async function differenceOver(span: Span): Promise<{ removed: string[]; added: string[] }> {
  const { pin, past, overlays } = span;
  const gradedNow = (name: string): Graded | undefined => pin.graded(name);
  const gradedThen = (name: string): Graded | undefined =>
    past.names.has(name) ? past.names.get(name) : gradedNow(name);
  const names = await affected(span, (name) => past.names.has(name) || gradedNow(name) !== undefined);
  const before = await partOfZone(names, span.selection, overlays[0], gradedThen);
  const after = await partOfZone(names, span.selection, overlays[1], gradedNow);
  return {
    removed: [...before].filter((name) => !after.has(name)),
    added: [...after].filter((name) => !before.has(name)),
  };
}

async function affected(
  { pin: { index, before }, past, overlays: [then, now] }: Span,
  wasOrIsListed: (name: string) => boolean,
): Promise<string[]> {
  const names = new Set(past.names.keys());
  const entries = new Set<string>();
  for (const kind of ['allows', 'blocks'] as const)
    for (const name of [...then[kind], ...now[kind]])
      if (then[kind].has(name) !== now[kind].has(name)) entries.add(name);
  for (const name of entries) names.add(name);
  for (const [at, segment] of (entries.size > 0 ? [...index.threats.domain.segments] : []).entries()) {
    const isFew = entries.size <= FEW_ENTRIES;
    const below = isFew ? [...entries].flatMap((name) => segment.namesBelow(name)) : segment.namesBelowAny(entries);
    for (const name of below) names.add(name);
    if (!isFew || at % SEGMENTS_AT_ONCE === SEGMENTS_AT_ONCE - 1) await nextTurn();
  }
  // The index may have dropped a name since it was pinned, and the searches of the index would miss that name.
  const dropped = (): string[] => [...before].flatMap(([name, graded]) => (graded ? lineageOf(name) : []));
  for (const name of dropped()) names.add(name);
  const tops = new Set<string>();
  for (const [at, batch] of [...batchesOf([...names], AT_ONCE)].entries()) {
    if (at > 0) await nextTurn();
    for (const lineage of batch.map(lineageOf)) {
      for (const name of lineage) names.add(name);
      const top = lineage.findLast(wasOrIsListed);
      if (!top || tops.size === tops.add(top).size) continue;
      for (const deep of index.nesting.deepBelow(top)) for (const name of lineageOf(deep)) names.add(name);
    }
  }
  for (const name of dropped()) names.add(name);
  return [...names];
}

async function partOfZone(
  names: readonly string[],
  selection: Selection,
  overlay: Overlay,
  graded: (name: string) => Graded | undefined,
): Promise<Set<string>> {
  const isIn = (name: string): boolean => admits(selection, graded(name)) && !overlay.replaces(name, true);
  const part = new Set(overlay.zoneNames(isIn).filter(fitsInZone));
  for (const [at, batch] of [...batchesOf(names, AT_ONCE)].entries()) {
    if (at > 0) await nextTurn();
    const listed = batch.filter(isIn);
    for (const name of [...listed, ...fillersFor(listed, isIn)]) if (fitsInZone(name)) part.add(name);
  }
  return part;
}
