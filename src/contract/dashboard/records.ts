import type { Audience } from '../../core/audience.js';
import type { KindName } from '../../core/kinds/names.js';
import type { Plan } from '../../core/plans.js';
import type { ThreatType } from '../../core/threat.js';
import type { ThreatRecord } from '../common.js';
import type { UrlLookup } from '../lookups.js';
import type { Stats } from '../stats.js';

export interface AccountRecord {
  email: string;
  plan: Plan;
  per_minute: number;
  per_day: number | null;
  streams: number;
  suspended: boolean;
  /** False until the link in its sign-up mail is opened. */
  verified: boolean;
  operator: boolean;
  audience: Audience;
  /** Its Stripe subscription: `ending` once it is cancelled and still paid for. */
  subscription: 'active' | 'ending' | 'past_due' | 'lapsed' | null;
  created_at: string;
}

export interface Site {
  /** Where users reach the service, if the operator has said. */
  url: string | null;
  demo: boolean;
  private: boolean;
  mail: boolean;
  /** How to reach the operator. */
  contact: string | null;
  billing: boolean;
  plans: Record<Plan, { perMinute: number; perDay: number | null; streams: number }>;
  account: AccountRecord | null;
}

export interface Front {
  active: number;
  stats: Stats;
  /** Listings by type, in equal steps of `step` milliseconds. */
  series: { step: number; points: { start: string; by_type: Record<ThreatType, number> }[] };
  latest: ThreatRecord[];
}

export interface KeyRecord {
  id: string;
  kind: 'live' | 'test' | 'list' | 'admin';
  name: string;
  hint: string;
  status: 'active' | 'revoked' | 'expired';
  created_at: string;
  expires_at: string | null;
  last_used_at: string | null;
}

export interface DayUsage {
  start: string;
  live: number;
  test: number;
}

export interface SensorRecord {
  id: string;
  name: string;
  email: string | null;
  status: 'pending' | 'approved' | 'revoked';
  /** The id of the profile whose list it matches. */
  profile: string | null;
  is_resolver: boolean;
  health: string | null;
  last_heard_at: string | null;
  lines_read: number | null;
}

export interface AppealRecord {
  id: string;
  domain: string;
  status: 'open' | 'approved' | 'rejected';
  message: string;
  contact: string;
  answer: string;
  created_at: string;
  decided_at: string | null;
}

export interface AppealStatus extends AppealRecord {
  /** Whether the name is blocked now, for the caller's audience. A private service tells only its accounts. */
  listed: boolean | null;
}

export type Checked = Omit<UrlLookup, 'url' | 'match'> & {
  kind: KindName;
  value: string;
  /** The name's `www`, where only that is listed. */
  listed_www: string | null;
  /** For someone who is signed in: their own profiles that list, allow or block the name. */
  profiles: { id: string; name: string; blocked: boolean; why: string }[];
};

/** A secret, in the one answer that ever holds it. */
export interface Issued {
  id: string;
  secret: string;
}

/** What the link in a blocked answer shows. */
export interface BlockedName {
  domain: string;
  /** Finishes the sentence "It was blocked because". Null where the reason is not for this caller. */
  why: string | null;
  /** The listed name or address that the check page can say more about. */
  listed: string | null;
  allowed: boolean;
  requested: boolean;
}
