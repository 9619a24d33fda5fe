import { isPrivateRange } from './address.js';
import type { ResolverEndpoints } from './endpoint.js';
import type { Plan } from './plans.js';
import type { Holder } from './principal.js';
import { isOperators } from './principal.js';
import { DAY, NEVER } from './time.js';

// Whom the server's filtering resolver answers, and for how long.

/** The name of the operator's profile for the network that the server itself is on. */
export const LOCAL_PROFILE = 'local';
const PLAN_GRACE: number = 14 * DAY;
export const LINK_LIFETIME: number = 7 * DAY;
export const USUAL_HISTORY: number = 14 * DAY;
export const LONGEST_HISTORY: number = 90 * DAY;

const WIDEST_CLIENTS = { ipv4: 12, ipv6: 28 } as const;
export const TOO_WIDE_TO_RESOLVE_FOR = `is so wide that this would be an open resolver; give /${WIDEST_CLIENTS.ipv4} or narrower, or /${WIDEST_CLIENTS.ipv6} for IPv6.`;

export function isTooWideToResolveFor(range: string): boolean {
  return Number(range.split('/')[1]) < WIDEST_CLIENTS[range.includes(':') ? 'ipv6' : 'ipv4'] && !isPrivateRange(range);
}

/** What a profile's account says about resolving. The fields are null for the operator's own profiles. */
export interface ResolvingAccount extends Holder {
  plan: Plan | null;
  suspended: 0 | 1 | null;
  planEndedAt: number | null;
}

/** The time until which the server resolves for an account's profiles, or 0 if the server never has. */
export function resolvesUntil(account: ResolvingAccount): number {
  if (account.suspended) return 0;
  if (isOperators(account) || account.plan !== 'free') return NEVER;
  return account.planEndedAt === null ? 0 : account.planEndedAt + PLAN_GRACE;
}

/** The address that a profile's owner linked, unless the link has lapsed. */
export function linkedRangeOf(
  { linked, linkedUntil }: { linked: string | null; linkedUntil: number },
  now: number,
): string | undefined {
  return linked && linkedUntil > now ? linked : undefined;
}

export function resolverEndpointsIn({ resolverEndpoints }: { resolverEndpoints: string }): ResolverEndpoints | null {
  return resolverEndpoints ? JSON.parse(resolverEndpoints) : null;
}

interface InheritingProfile {
  parentId: string | null;
  blocksCampaigns: 0 | 1;
}

/** A profile blocks the names that fit a campaign if the profile or one of its ancestors is set to. */
export function blocksCampaigns(profile: InheritingProfile, all: ReadonlyMap<string, InheritingProfile>): boolean {
  const parent = all.get(profile.parentId ?? '');
  return profile.blocksCampaigns === 1 || (parent !== undefined && blocksCampaigns(parent, all));
}
