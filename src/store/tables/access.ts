import type { Audience } from '../../core/audience.js';
import type { Plan } from '../../core/plans.js';

export interface Account {
  id: string;
  email: string;
  plan: Plan;
  perMinute: number | null;
  perDay: number | null;
  streams: number | null;
  suspended: 0 | 1;
  operator: 0 | 1;
  /** Null until it is set. */
  audience: Audience | null;
  /** The place in the log at which its audience last changed. */
  cursorsFrom: number;
  passwordHash: string | null;
  /** 0 from a sign-up until the link in its mail is opened. */
  verified: 0 | 1;
  /** At Stripe. */
  customerId: string | null;
  subscription: 'active' | 'ending' | 'past_due' | 'lapsed' | null;
  createdAt: number;
}

export interface SignIn {
  hash: string;
  accountId: string;
  expiresAt: number;
}

/** A one-time link that sets a password. */
export interface Invite {
  hash: string;
  email: string | null;
  operator: 0 | 1;
  expiresAt: number;
}

export interface Appeal {
  id: string;
  hash: string;
  domain: string;
  message: string;
  contact: string;
  status: 'open' | 'approved' | 'rejected';
  answer: string;
  createdAt: number;
  decidedAt: number | null;
  /** When the appellant was mailed the outcome, or it was given up. */
  toldAt: number | null;
}

export interface AuditEntry {
  id: number;
  at: number;
  actor: string;
  action: string;
  subject: string;
}

export interface Key {
  id: string;
  accountId: string;
  kind: 'live' | 'test' | 'list' | 'admin';
  name: string;
  hash: string;
  /** The last characters, to recognise it by. */
  tail: string;
  createdAt: number;
  expiresAt: number;
  revokedAt: number | null;
  lastUsedAt: number | null;
}

export interface Usage {
  span: number;
  start: number;
  quota: string;
  amount: number;
}
