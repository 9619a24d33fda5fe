/** Sites ranked this high are held whoever reports them. */
export const TOP_SITES: number = 100_000;
/** How many independent owners lift a soft hold. */
export const OWNERS_TO_CONFIRM: number = 2;

const SOFT_REASONS = ['ranked site', 'institution', 'embedded site'] as const;

export type HoldReason = 'allowed' | 'protected' | 'popular site' | 'sensor limit' | (typeof SOFT_REASONS)[number];

/** Why a name is kept off the list. */
export interface Hold {
  reason: HoldReason;
  /** The allowed or protected name that stops it. */
  because: string;
  /** That name's place in a popularity list. */
  rank?: number;
}

/** Such sites do get broken into, so agreement between sources is enough to list one. */
export function isSoft({ reason }: Hold): boolean {
  return (SOFT_REASONS as readonly string[]).includes(reason);
}

export function describeHold(value: string, { reason, because, rank }: Hold): string {
  const relation = value.endsWith(`.${because}`) ? 'part of' : 'a parent of';
  if (rank) {
    const place = `in the top ${rank.toLocaleString('en-US')} sites`;
    return value === because ? place : `${relation} ${because}, which is ${place}`;
  }
  if (reason === 'sensor limit') return 'the sensor exceeded its hourly limit of new domains';
  if (reason === 'popular site') return `a host of the popular site ${because}`;
  if (reason === 'institution') return `under ${because}, which is for schools or governments`;
  if (reason === 'embedded site') return `part of ${because}, which many sites embed`;
  const state = reason === 'allowed' ? 'allowed' : 'protected';
  if (value === because) return reason === 'allowed' ? 'allowed' : 'a protected name';
  return `${relation} ${because}, which is ${state}`;
}

export function whatWouldList(hold: Hold): string {
  if (hold.reason === 'allowed') return `removing the allow for ${hold.because}`;
  return isSoft(hold) ? 'reports from two independent owners, or a release' : 'a release';
}
