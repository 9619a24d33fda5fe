import type { Audience } from '../../core/audience.js';
import type { Plan } from '../../core/plans.js';
import type { Made, Role } from '../../core/principal.js';

/**
 * One e-mail address. The row is both a person, who signs in with the address, and an account, which holds keys and
 * profiles. `Member` says who has a role in which account, and that includes the person at the account's own address.
 */
export interface Account {
  id: string;
  email: string;
  /** What its provider calls the account. Empty for any other account. */
  name: string;
  /** 1 if the address only signs in to other accounts, and has no account of its own. */
  personOnly: 0 | 1;
  /** The account whose people also manage this account. The plan and the limits here are then copies of the provider's. */
  providerId: string | null;
  /** 1 if a role in the account counts only for a person who has a second factor. */
  requiresFactor: 0 | 1;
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

export interface Member {
  accountId: string;
  personId: string;
  role: Role;
  /** Limits a provider's person to these accounts, given as ids with spaces between. Null means no limit. */
  onlyIn: string | null;
  createdAt: number;
}

/** A person's time-based one-time passwords (TOTP). */
export interface SecondFactor {
  personId: string;
  /** In base32. The secret is kept as it is, because each code is computed from the secret. */
  secret: string;
  /** 0 until the person has shown one right code. */
  confirmed: 0 | 1;
  /** The 30-second step of the last code that was accepted. Only a later step's code works. */
  lastStep: number;
  /** The hashes of the unused recovery codes, with spaces between. */
  recoveryHashes: string;
  /** How many wrong codes have come in a row, and when the last one came. */
  failures: number;
  failedAt: number;
}

export interface SignIn {
  hash: string;
  accountId: string;
  expiresAt: number;
}

/** A one-time link. A link with an `accountId` gives a role in that account, and any other link sets a password. */
export interface Invite extends Made {
  hash: string;
  email: string | null;
  operator: 0 | 1;
  /** Accepting it ends all that an unproven account holds. */
  newOwner: 0 | 1;
  accountId: string | null;
  role: Role | null;
  onlyIn: string | null;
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
  /** The account whose own log shows the entry. The operator's log shows every entry. */
  accountId: string | null;
}

export interface Key extends Made {
  id: string;
  accountId: string;
  /** A `manage` key acts as a person, so its `accountId` is that person's id. */
  kind: 'live' | 'test' | 'list' | 'admin' | 'manage';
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
