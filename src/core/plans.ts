export const PLANS = ['free', 'pro', 'enterprise'] as const;
export type Plan = (typeof PLANS)[number];

export function isPaid({ plan, operator }: { plan: Plan; operator: 0 | 1 }): boolean {
  return plan !== 'free' || operator === 1;
}

export const UNLIMITED: number = 1_000_000_000;

export interface Limits {
  perMinute: number;
  /** Null if requests aren't counted by the day at all. */
  perDay: number | null;
  streams: number;
}

export const PLAN_LIMITS: Record<Plan, Limits> = {
  free: { perMinute: 5, perDay: 100, streams: 0 },
  pro: { perMinute: 500, perDay: 10_000, streams: 10 },
  enterprise: { perMinute: UNLIMITED, perDay: UNLIMITED, streams: UNLIMITED },
};

export const PLAN_WATCHES: Record<Plan, number> = { free: 0, pro: 50, enterprise: 1000 };
export const PLAN_PROFILES: Record<Plan, number> = { free: 1, pro: 100, enterprise: UNLIMITED };

/** No daily limit, because a sinkhole that polls must not be locked out. */
export const LIST_LIMITS: Limits = { perMinute: 120, perDay: null, streams: 0 };

/** For TAXII and the MISP feed. No daily limit, because a first pull of millions of names takes thousands of requests. */
export const SHARING_LIMITS: Limits = { perMinute: 3000, perDay: null, streams: 0 };

/** The limits for each list token. Many CrowdSec bouncers may share a token, and some ask about every visitor. */
export const BOUNCER_LIMITS: Limits = { perMinute: 6000, perDay: null, streams: 0 };
export const ADMIN_LIMITS: Limits = { perMinute: 6000, perDay: null, streams: 0 };

export const SENSOR_LIMITS: Limits = { perMinute: 60_000, perDay: null, streams: 0 };
export const PENDING_SENSOR_LIMITS: Limits = { perMinute: 60, perDay: 10_000, streams: 0 };
/** A paying account's sensor that awaits approval gets enough requests to follow a list that changes all the time. */
export const PAID_PENDING_SENSOR_LIMITS: Limits = { perMinute: 3000, perDay: null, streams: 0 };

/** How many whole zones, or very large IXFRs, one profile may be sent. */
export interface TransferLimits {
  atOnce: number;
  perHour: number;
}

/** A resolver takes the whole zone when it is first set up, and again only after a restore or a change of filter. */
export const PLAN_TRANSFERS: Record<Plan, TransferLimits> = {
  free: { atOnce: 5, perHour: 60 },
  pro: { atOnce: 50, perHour: 1000 },
  enterprise: { atOnce: 250, perHour: 30_000 },
};
