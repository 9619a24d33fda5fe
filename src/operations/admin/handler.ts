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

/** The circumstances in which an operation runs. They cross threads, so they are plain data. */
export interface Circumstances {
  /** A command has its process to itself, so it gets exact counts and whole lists. */
  isCommand?: boolean;
  isDemo?: boolean;
  isPrivate?: boolean;
  /** Where users reach the service, if that is known. */
  url?: string;
  catalogueMirror?: string;
  feedTimeout?: number;
  /** The path of an upload, or `-` for standard input. */
  file?: string;
}

/** What an operation has when it runs on a server's own thread. */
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
  /** Gives the log a row for each subject. They commit with the transaction that is open, or else with the next. */
  note(...subjects: string[]): void;
  /** Chooses the account whose audit log shows the rows from `note`. By default that is the account that the operation acts on. */
  noteFor(accountId: string | null): void;
  /** A transaction that touches no evidence. */
  write<Result>(work: (session: Session, now: number) => Promise<Result>): Promise<Result>;
}

export type Handlers = {
  [Name in OperationName]: (input: OperationInput<Name>, context: OperationContext) => Promise<OperationOutput<Name>>;
};

export const PAGE_SIZE: number = 50;

/** `rows` has one more than the page if there is another. */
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

/** For a text that its schema has passed. */
export function durationOf(text: string, field: string, least: number = 1): number {
  const duration = parseDuration(text) ?? 0;
  if (duration >= least) return duration;
  throw new Failure(`${field} is too short; give a duration ${least > 1 ? 'of a second or more' : 'longer than 0'}.`);
}

export function refuseInDemo({ isDemo }: Circumstances): void {
  if (isDemo) throw new Failure('A demo has made-up threats only, and takes no others.');
}

/** The kinds that an operation is about. A person at the command line sees all of them, and a program only those it names. */
export function kindsIn(input: { kind?: string }, { isCommand }: Circumstances): readonly KindName[] {
  return readKinds(input) ?? (isCommand ? KIND_NAMES : USUAL_KINDS);
}
