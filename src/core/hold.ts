/** A site within this rank is kept off the list, however many sources report it. */
export const TOP_SITES: number = 100_000;
/** A soft hold (see `isSoft`) is lifted when sources with this many independent owners agree. */
export const OWNERS_TO_CONFIRM: number = 2;

const SOFT_REASONS = ['ranked site', 'institution', 'embedded site', 'doubtful page'] as const;

export type HoldReason =
  | 'allowed'
  | 'protected'
  | 'popular site'
  | 'own page'
  | 'shared address'
  | 'sensor limit'
  | (typeof SOFT_REASONS)[number];

/** Why a value is kept off the list. */
export interface Hold {
  reason: HoldReason;
  /** The allowed value or the protected name that causes the hold. */
  because: string;
  /** The protected name's rank in a popularity list. */
  rank?: number;
}

/** A soft hold protects a site that could well be broken into, so agreement between sources is enough to list it. */
export function isSoft({ reason }: Hold): boolean {
  return (SOFT_REASONS as readonly string[]).includes(reason);
}

/** Whether the operator may list a value in spite of this reason. An allow has to be removed first, and a shared address is never listed. */
export function canBeReleased({ reason }: { reason: HoldReason | 'weak' }): boolean {
  return reason !== 'allowed' && reason !== 'shared address';
}
