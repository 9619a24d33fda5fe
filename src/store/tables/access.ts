import type { Audience } from '../../core/audience.js';
import type { Plan } from '../../core/plans.js';
import type { Made } from '../../core/principal.js';

export interface Account {
  id: string;
  email: string;
  plan: Plan;
  perMinute: number | null;
  perDay: number | null;
  streams: number | null;
  suspended: 0 | 1;
  operator: 0 | 1;
  /** An operator reads the internal list whatever this says. */
  audience: Audience;
  /** The place in the log at which its audience last changed. */
  cursorsFrom: number;
  /** The head of the log and the latest `dateAdded` when it was made. It isn't told of names concealed before then. */
  joinedSeq: number;
  joinedDate: number;
  passwordHash: string | null;
  /** 0 from a sign-up until the link in its mail is opened. */
  verified: 0 | 1;
  /** 1 while what it holds may be a stranger's, because someone signed up with the address and never proved it. */
  unproven: 0 | 1;
  /** When it last went from a paid plan to Free. */
  planEndedAt: number | null;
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
export interface Invite extends Made {
  hash: string;
  email: string | null;
  operator: 0 | 1;
  /** Accepting it ends all that an unproven account holds. */
  newOwner: 0 | 1;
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

export interface Key extends Made {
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

/** Something that was removed or narrowed. A restore uses these to keep what the rows themselves no longer show. */
export interface Restriction {
  /** The subject is an id for `removal`, a source's id for `source`, and a source's id and a name for `marking`. */
  kind: 'removal' | 'source' | 'marking';
  subject: string;
  /** The TLP marking, or when the source was made, which tells it from a later source with the same id. */
  detail: string;
}
