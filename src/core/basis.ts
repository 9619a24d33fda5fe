import { type Context, confirmedBy, emptyContext, mergeContexts } from './context.js';
import type { Evidence } from './evidence.js';
import { type Origin, scaledTo } from './origins.js';
import type { Policy } from './policy.js';
import { combine, weightOf } from './score.js';
import type { ThreatType } from './threat.js';
import type { Tlp } from './tlp.js';

/**
 * One piece of the evidence on which a threat is listed, as callers may see it. Threats and log rows store these pieces
 * source by source, so that what one source said can be hidden later.
 */
export interface Basis {
  source: number;
  /** `type` and `firstSeen` are left out if they equal the threat's own. */
  type?: ThreatType;
  firstSeen?: number;
  validUntil?: number;
  tlp?: Tlp;
  context?: Context;
  /** Set only if some of the evidence came from another Reefbell. This service's own claim has an empty `via`. */
  origins?: Origin[];
}

/** Returns the stored form of a threat's basis. Most have one source and no details, and are stored as its id alone. */
export function writeBasis(
  counted: readonly Evidence[],
  threat: { type: ThreatType; firstSeen: number },
  policy: Policy,
): string {
  const [only] = counted;
  const isPlain = counted.length === 1 && !only?.details && only?.type === threat.type;
  if (isPlain && only.firstSeen === threat.firstSeen) return `${only.sourceId}`;
  const pieces = counted
    .toSorted((a, b) => a.firstSeen - b.firstSeen || a.sourceId - b.sourceId || a.internal - b.internal)
    .map(
      (item): Basis => ({
        source: item.sourceId,
        type: item.type === threat.type ? undefined : item.type,
        firstSeen: item.firstSeen === threat.firstSeen ? undefined : item.firstSeen,
        validUntil: item.details?.validUntil,
        tlp: item.details?.tlp,
        context: shownContext(item, counted),
        origins: originsOf(item, counted, policy),
      }),
    );
  return JSON.stringify(pieces);
}

function originsOf(item: Evidence, counted: readonly Evidence[], policy: Policy): Origin[] | undefined {
  if (item.details?.origins) return scaledTo(item.details.origins, weightOf(item, policy));
  const own = counted.filter(({ details }) => !details?.origins);
  if (own.length === counted.length || item !== own[0]) return undefined;
  return [{ via: [], confidence: Math.round(combine(own, policy).value * 100) / 100 }];
}

export function readBasis(text: string): Basis[] {
  const stored: Basis[] | number = JSON.parse(text);
  return typeof stored === 'number' ? [{ source: stored }] : stored;
}

/**
 * The context that callers may see. A member's families, tags and references are shown only if a source with another
 * owner gives them too, or the operator has approved them.
 */
export function shownContext({ details, standing, owner }: Evidence, all: readonly Evidence[]): Context | undefined {
  if (!details?.context || standing === 'operator') return details?.context;
  const others = all.filter((other) => other.owner !== owner).map((other) => other.details?.context);
  return confirmedBy(details.context, [details.approved, ...others]);
}

export function contextOf(basis: readonly Basis[]): Context {
  return mergeContexts(basis.map((piece) => piece.context)) ?? emptyContext();
}

/** A threat has a stated end only when all of its evidence has one. */
export function statedEndOf(basis: readonly Basis[]): number | null {
  const ends = basis.map((piece) => piece.validUntil);
  return ends.length > 0 && ends.every((end) => end !== undefined) ? Math.max(...ends) : null;
}

/** Whether two stored forms give callers the same context and stated end. */
export function showsTheSame(before: string, after: string): boolean {
  const shown = (basis: Basis[]): string => JSON.stringify([contextOf(basis), statedEndOf(basis)]);
  return before === after || shown(readBasis(before)) === shown(readBasis(after));
}
