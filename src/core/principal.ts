import type { Audience } from './audience.js';

/** A person's role in one account. Each role may do everything that the roles before it may. */
export const ROLES = ['viewer', 'technician', 'owner'] as const;

export type Role = (typeof ROLES)[number];

/**
 * How a caller came in.
 * - The command line, an admin key and the console can run the service's own operations.
 * - An admin key and a live key act as their account's owner, in that account alone.
 * - The console, the dashboard and a manage key act as a person, with the roles that the person has.
 * - A token reads lists or sends a sensor's reports. A token and a visitor can run no operation.
 */
export type Entrance =
  'command line' | 'admin key' | 'console' | 'live key' | 'dashboard' | 'manage key' | 'token' | 'nothing';

/** Who is calling. It crosses threads, so it is plain data. Roles are read from the store for each operation. */
export interface Principal {
  /** The person who is calling, or who is responsible for the key. Undefined for a token, a visitor or a command. */
  person: { id: string; email: string } | undefined;
  /** The account that the caller acts for unless it names another. Null for the service itself, and for a visitor. */
  accountId: string | null;
  /** Whether that account is an operator's. */
  isOperator: boolean;
  via: Entrance;
  /** Which list the caller reads. */
  audience: Audience;
}

export const VISITOR: Principal = {
  person: undefined,
  accountId: null,
  isOperator: false,
  via: 'nothing',
  audience: 'public',
};

export const COMMAND_LINE: Principal = {
  person: undefined,
  accountId: null,
  isOperator: true,
  via: 'command line',
  audience: 'internal',
};

/** An account, or a row that was joined to its account. The fields are null where the service itself is the owner. */
export interface Holder {
  operator: 0 | 1 | null;
  audience: Audience | null;
}

export function isAtLeast(role: Role | undefined, least: Role): boolean {
  return role !== undefined && ROLES.indexOf(role) >= ROLES.indexOf(least);
}

export function highestRole(roles: readonly (Role | undefined)[]): Role | undefined {
  return ROLES.findLast((role) => roles.includes(role));
}

/** Whether something belongs to an operator's account or to the service itself. */
export function isOperators(holder: Holder | undefined): boolean {
  return holder?.operator !== 0;
}

/** The only place where an audience is worked out. */
export function audienceOf(holder: Holder | undefined): Audience {
  return isOperators(holder) ? 'internal' : (holder?.audience ?? 'public');
}

/** A caller who acts for an account. By default, the person is the one with the account's own id and e-mail address. */
export function principalOf(
  account: Holder & { id: string; email: string },
  via: Entrance,
  { id, email }: { id: string; email: string } = account,
): Principal {
  return {
    person: { id, email },
    accountId: account.id,
    isOperator: isOperators(account),
    via,
    audience: audienceOf(account),
  };
}

/** Who made a key, a profile, a sensor, a webhook or an invitation, and in which role. */
export interface Made {
  makerId: string | null;
  /** `operator` is an owner of an operator's account. */
  makerRole: Role | 'operator' | null;
}

export const NO_MAKER: Made = { makerId: null, makerRole: null };
