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
  /** The name that the account's provider gave it. It is empty if the account has no provider. */
  name: string;
  /** 1 if the address only signs in to other accounts, and has no account of its own. */
  personOnly: 0 | 1;
  /**
   * The provider's account, whose people also manage this account. If it is set, the plan and the limits here are
   * copies of the provider's.
   */
  providerId: string | null;
  /** 1 if a role in the account counts only for a person who has a second factor. */
  requiresFactor: 0 | 1;
  plan: Plan;
  perMinute: number | null;
  perDay: number | null;
  streams: number | null;
  suspended: 0 | 1;
  operator: 0 | 1;
  /** The list that the account reads. An operator always reads the internal list, whatever this field says. */
  audience: Audience;
  /** The position in the log at which the account's audience last changed. Earlier cursors are stale. */
  cursorsFrom: number;
  /**
   * The end of the log and the latest `dateAdded` when the account was made. The account isn't told of names that were
   * concealed before then.
   */
  joinedSeq: number;
  joinedDate: number;
  passwordHash: string | null;
  /** 0 after a sign-up, until the link in the confirmation mail is opened. */
  verified: 0 | 1;
  /** 1 if someone signed up with the address and never proved it, so the account's contents may be a stranger's. */
  unproven: 0 | 1;
  /** When the account last went from a paid plan to Free. */
  planEndedAt: number | null;
  /** The customer's id at Stripe. */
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
  /** The secret, in base32. It can't be hashed, because each code is computed from the secret. */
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
  /** If the invited address has an unproven account, accepting the invitation ends all that the account holds. */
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
  /** When the outcome was mailed to the appeal's sender, or when the attempts to mail it were given up. */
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
  /** The key's last characters, by which people can recognise the key. */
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

/** A record that something was removed or restricted. A restore reads these, so that it doesn't undo the change. */
export interface Restriction {
  /** The subject is an id for `removal`, a source's id for `source`, and a source's id and a name for `marking`. */
  kind: 'removal' | 'source' | 'marking';
  subject: string;
  /**
   * For `marking`, the TLP marking. For `source`, the time at which the source was made, which distinguishes it from a
   * later source with the same id.
   */
  detail: string;
}
