import type { Plan } from '../../core/plans.js';
import type { ThreatType } from '../../core/threat.js';
import type { ThreatRecord } from '../common.js';
import type { Stats } from '../stats.js';

export interface AccountRecord {
  email: string;
  plan: Plan;
  per_minute: number;
  per_day: number | null;
  streams: number;
  suspended: boolean;
  operator: boolean;
  /** Its Stripe subscription: `ending` once it is cancelled and still paid for. */
  subscription: 'active' | 'ending' | 'lapsed' | null;
  created_at: string;
}

export interface Site {
  /** Where users reach the service, if the operator has said. */
  url: string | null;
  demo: boolean;
  private: boolean;
  mail: boolean;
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
  kind: 'live' | 'test' | 'list';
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

export interface UnlistedRecord {
  domain: string;
  type: ThreatType;
  score: number;
  why: string;
  since: string;
}

export interface Review {
  counts: Record<'appeals' | 'held' | 'hints', number>;
  /** `parents` are the listed names above it, which approving takes off too. */
  appeals: (AppealRecord & { parents: string[] })[];
  held: UnlistedRecord[];
  hints: UnlistedRecord[];
}

export interface Overview {
  review: number;
  feeds: { all: number; failing: number };
  sensors: { all: number; pending: number; unwell: number };
}

export interface Explanation {
  domain: string;
  verdict: 'listed' | 'held' | 'weak' | 'unknown';
  /** Why it is held, and by which allowed name if any. */
  reason: string | null;
  allowed_by: string | null;
  threat: ThreatRecord | null;
  score: number;
  threshold: number;
  addresses: string[];
  evidence: {
    source: string;
    type: ThreatType;
    confidence: number;
    weight: number;
    first_seen: string;
    expires_at: string | null;
    reason: string | null;
  }[];
}

export interface ImportRecord {
  format: string;
  published: number;
  known: number;
  held: number;
  weak: number;
  addresses: number;
  skipped: Record<string, number>;
  examples: Record<'held' | 'skipped', Record<string, { line: number; text: string }[]>>;
  notes: string[];
}

export interface FeedRecord {
  name: string;
  url: string | null;
  type: string | null;
  interval: string;
  last_good_pull: string | null;
  entries: number;
  held: number;
  skipped: number;
  last_error: string | null;
  stale: boolean;
}

export interface CatalogueRecord {
  name: string;
  title: string;
  use: string;
  gives: string;
  terms: string;
}

export interface AllowRecord {
  domain: string;
  created_at: string;
  expires_at: string | null;
}

export interface AuditRecord {
  id: number;
  at: string;
  actor: string;
  action: string;
  subject: string;
}

/** A secret, in the one answer that ever holds it. */
export interface Issued {
  id: string;
  secret: string;
}
