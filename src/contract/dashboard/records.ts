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

/** With `needs_code`, nobody is signed in yet: the browser must send the same fields again with a second factor's code. */
export interface Entered {
  needs_code?: boolean;
  operator?: boolean;
}

export interface Invitation {
  email: string | null;
  operator: boolean;
  /** For an invitation to an account. A person who is not new signs in to accept the invitation. */
  team: { account: string; role: Role; is_new_person: boolean } | null;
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
