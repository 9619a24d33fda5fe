import type { KindName } from '../../core/kinds/names.js';
import type { Plan } from '../../core/plans.js';
import type { Role } from '../../core/principal.js';
import type { ThreatType } from '../../core/threat.js';
import type { OperationOutput } from '../admin/index.js';
import type { ThreatRecord } from '../common.js';
import type { UrlLookup } from '../lookups.js';
import type { Stats } from '../stats.js';

/** The account that the signed-in person is working in, and their role there. */
export type AccountRecord = OperationOutput<'accounts settings'> & { role: Role };

export type PersonRecord = OperationOutput<'me'>;

/**
 * With `needs_code`, nobody is signed in yet: the browser must send the same fields again with a second factor's code.
 */
export interface Entered {
  needs_code?: boolean;
  operator?: boolean;
}

export interface Invitation {
  email: string | null;
  operator: boolean;
  /** Set for an invitation to join an account. A person who already has a sign-in must sign in to accept. */
  team: { account: string; role: Role; is_new_person: boolean } | null;
}

export interface Site {
  /** The URL at which users reach the service, if the operator has set one. */
  url: string | null;
  demo: boolean;
  private: boolean;
  mail: boolean;
  /** How to reach the operator. */
  contact: string | null;
  billing: boolean;
  plans: Record<Plan, { perMinute: number; perDay: number | null; streams: number }>;
  person: PersonRecord | null;
  /** Null for a visitor, and for a person who has no role that they can use. */
  account: AccountRecord | null;
}

export interface Front {
  active: number;
  stats: Stats;
  /** Listings by type, in equal steps of `step` milliseconds. */
  series: { step: number; points: { start: string; by_type: Record<ThreatType, number> }[] };
  latest: ThreatRecord[];
}

export type SensorRecord = OperationOutput<'sensors list'>[number];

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
  /** The name with `www.` before it, if that host is listed and the name itself is not. */
  listed_www: string | null;
  /** The signed-in person's own profiles that list, allow or block the name. */
  profiles: { id: string; name: string; blocked: boolean; why: string }[];
};

/** A newly issued secret. This answer is the only one that ever contains the secret. */
export interface Issued {
  id: string;
  secret: string;
}

/** The data for the page that the link in a blocked DNS answer opens. */
export interface BlockedName {
  domain: string;
  /** Finishes the sentence "It was blocked because". Null if the caller may not see the reason. */
  why: string | null;
  /** The listed name or address that the check page can say more about. */
  listed: string | null;
  allowed: boolean;
  requested: boolean;
}
