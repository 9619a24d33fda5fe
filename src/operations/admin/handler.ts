import type { Billing } from '../../access/billing.js';
import type { OperationInput, OperationName, OperationOutput } from '../../contract/admin/index.js';
import { readKinds } from '../../contract/query.js';
import { Failure } from '../../core/failure.js';
import type { KindName } from '../../core/kinds/names.js';
import { KIND_NAMES, USUAL_KINDS } from '../../core/kinds/names.js';
import type { Principal } from '../../core/principal.js';
import type { Oversight } from '../../core/progress.js';
import { parseDuration } from '../../core/time.js';
import type { Ingest } from '../../ingest/ingest.js';
import type { Session } from '../../store/store.js';
import type { Permit } from './permission.js';

/** The circumstances in which an operation runs. They are passed between threads, so they must be plain data. */
export interface Circumstances {
  /**
   * Whether this runs on the command line. A command holds up no other request, so it gets exact counts and whole
   * lists.
   */
  isCommand?: boolean;
  isDemo?: boolean;
  isPrivate?: boolean;
  /** The URL at which users reach the service, if it is known. */
  url?: string;
  catalogueMirror?: string;
  feedTimeout?: number;
  /** The path of an upload, or `-` for standard input. */
  file?: string;
}

/** The extra services that an operation can use when it runs on the server's main thread. */
export interface OperationHost {
  billing: Billing | undefined;
  /** Runs a long operation for the same caller, on another thread. */
  performApart<Name extends OperationName>(name: Name, input: OperationInput<Name>): Promise<unknown>;
}

export interface OperationContext extends Circumstances {
  principal: Principal;
  permit: Permit;
  host: OperationHost | undefined;
  ingest: Ingest;
  oversight: Oversight;
  /** Adds an audit log row for each subject. The rows commit with the open transaction, or else with the next one. */
  note(...subjects: string[]): void;
  /**
   * Chooses the account whose audit log shows the rows from `note`. By default that is the account that the operation
   * acts on.
   */
  noteFor(accountId: string | null): void;
  /** Runs a transaction that changes no evidence. To change evidence, use `ingest.transactions`. */
  write<Result>(work: (session: Session, now: number) => Promise<Result>): Promise<Result>;
}

export type Handlers = {
  [Name in OperationName]: (input: OperationInput<Name>, context: OperationContext) => Promise<OperationOutput<Name>>;
};

export const PAGE_SIZE: number = 50;

/** Builds one page of a list. Read `limit + 1` rows: the extra row shows that another page follows. */
export function pageFrom<Row, Shown>(
  rows: readonly Row[],
  limit: number,
  cursorOf: (row: Row) => string,
  data: Shown[],
): { data: Shown[]; next: string | null; more: boolean } {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { data: data.slice(0, limit), next: last === undefined ? null : cursorOf(last), more: last !== undefined };
}

export function idBefore(after: string | undefined): number {
  if (after === undefined) return Number.MAX_SAFE_INTEGER;
  if (/^\d{1,15}$/.test(after)) return Number(after);
  throw new Failure('after must be the "next" of an earlier page.');
}

/** Converts a duration that the schema has already validated into milliseconds, and fails if it is below `least`. */
export function durationOf(text: string, field: string, least: number = 1): number {
  const duration = parseDuration(text) ?? 0;
  if (duration >= least) return duration;
  throw new Failure(`${field} is too short; give a duration ${least > 1 ? 'of a second or more' : 'longer than 0'}.`);
}

export function refuseInDemo({ isDemo }: Circumstances): void {
  if (isDemo) throw new Failure('A demo has made-up threats only, and takes no others.');
}

/**
 * Returns the kinds that the input names. The default is every kind on the command line, and only domains over HTTP.
 */
export function kindsIn(input: { kind?: string }, { isCommand }: Circumstances): readonly KindName[] {
  return readKinds(input) ?? (isCommand ? KIND_NAMES : USUAL_KINDS);
}
