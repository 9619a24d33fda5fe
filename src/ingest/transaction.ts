import { setImmediate as nextTurn } from 'node:timers/promises';
import { Unavailable } from '../core/failure.js';
import type { Policy, PolicyValues } from '../core/policy.js';
import { withTopicsAt } from '../core/serial.js';
import type { Clock } from '../core/time.js';
import { appendToJournal, emptyNotes, type Notes } from '../store/journal.js';
import { addMark, newTag } from '../store/marks.js';
import { newSerial } from '../store/serials.js';
import { policyIn, readState, updateState } from '../store/state.js';
import type { Session, Store } from '../store/store.js';
import type { State } from '../store/tables/state.js';
import { TallySheet } from '../store/tallies.js';
import { publishEditions } from './editions.js';

/** The most subjects that one transaction handles, so that other writers get a turn. */
export const BATCH_SIZE: number = 2000;

/**
 * The batch size of background jobs. Judging a stored subject again takes up to 0.2 ms, and a sensor's report may have
 * to wait behind two batches.
 */
export const JOB_BATCH_SIZE: number = 400;

/** The most reports that small writes may put into one shared transaction. */
const GROUP_SIZE = 1000;

/**
 * One write transaction, with everything that is needed to judge values. Changes to `state`, `tallies` and `notes` are
 * saved when the transaction ends.
 */
export interface Transaction {
  session: Session;
  now: number;
  policy: Policy;
  state: State;
  /** One bit for each part of the domain lists that this transaction has changed. See core/edition.ts. */
  topics: number;
  tallies: TallySheet;
  notes: Notes;
  /** A fixed tag for this transaction's cursors, instead of a random one. The sandbox needs repeatable cursors. */
  tag?: string;
}

interface Group {
  works: ((transaction: Transaction) => Promise<unknown>)[];
  size: number;
  results: Promise<unknown[]>;
}

class RolledBack<Result> {
  constructor(readonly result: Result) {}
}

/**
 * Stores a tag for the new end of the change log and of the alerts (see store/marks.ts). If the domain lists have
 * changed, it also takes a new serial for the zones.
 */
async function noteProgress({ session, state, topics, tag, now }: Transaction, before: State): Promise<void> {
  if (state.head > before.head) {
    state.headTag = tag ?? newTag();
    await addMark(session, { log: 'changes', seq: state.head, tag: state.headTag });
  }
  if (state.lastAlertId > before.lastAlertId)
    await addMark(session, { log: 'alerts', seq: state.lastAlertId, tag: newTag() });
  if (topics === 0) return;
  Object.assign(state, await newSerial(session, state, now));
  state.pendingTopics |= topics;
  state.topicSeqs = withTopicsAt(state.topicSeqs, topics, state.head);
  state.topicSerials = withTopicsAt(state.topicSerials, topics, state.serial);
}

/** Runs the transactions in which evidence and threats are changed. */
export class TransactionRunner {
  /** Whether the last write failed because the store was unavailable. */
  isFailing: boolean = false;
  private group: Group | undefined;

  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
    private readonly overrides: PolicyValues,
    private readonly alongside?: (session: Session) => Promise<void>,
  ) {}

  /** Returns a runner that also calls `alongside` at the end of each transaction. */
  followedBy(alongside: (session: Session) => Promise<void>): TransactionRunner {
    return new TransactionRunner(this.store, this.clock, this.overrides, alongside);
  }

  async run<Result>(work: (transaction: Transaction) => Promise<Result>): Promise<Result> {
    try {
      const written = await this.store.write(async (session) => {
        const transaction = await this.begin(session);
        const before = { ...transaction.state };
        const result = await work(transaction);
        await this.alongside?.(session);
        await noteProgress(transaction, before);
        await transaction.tallies.save(session);
        await appendToJournal(session, transaction.state, transaction.notes, transaction.now);
        await publishEditions(session, transaction.state, this.clock());
        // Only the fields that this transaction changed are saved. Some work, such as saving an account, writes other
        // fields of the state directly, and those must not be overwritten.
        const own = Object.entries(transaction.state).filter(
          ([field, value]) => value !== before[field as keyof State],
        );
        await updateState(session, {
          ...Object.fromEntries(own),
          countsVersion: before.countsVersion + 1,
        });
        return result;
      });
      this.isFailing = false;
      return written;
    } catch (error) {
      this.isFailing ||= error instanceof Unavailable;
      throw error;
    }
  }

  /** Like `run`, but small writes that wait at the same time share one transaction, and so one sync to disk. */
  runBatched<Result>(size: number, work: (transaction: Transaction) => Promise<Result>): Promise<Result> {
    const open = this.group && this.group.size + size <= GROUP_SIZE ? this.group : this.newGroup();
    const index = open.works.push(work) - 1;
    open.size += size + 1;
    return open.results.then(
      (results) => results[index] as Result,
      // One failing write must not make the others fail, so each is tried again in a transaction of its own.
      (error: unknown) =>
        open.works.length === 1 || error instanceof Unavailable ? Promise.reject(error) : this.run(work),
    );
  }

  private newGroup(): Group {
    const close = (): void => {
      if (this.group === group) this.group = undefined;
    };
    const writeAll = async (transaction: Transaction): Promise<unknown[]> => {
      close();
      const results: unknown[] = [];
      for (const work of group.works) results.push(await work(transaction));
      return results;
    };
    const group: Group = {
      works: [],
      size: 0,
      results: nextTurn()
        .then(() => this.run(writeAll))
        .finally(close),
    };
    this.group = group;
    return group;
  }

  /** Does the real work and then rolls it back, so that a dry run can't differ from a real run. */
  async dryRun<Result>(work: (transaction: Transaction) => Promise<Result>): Promise<Result> {
    try {
      return await this.run(async (transaction) => {
        throw new RolledBack(await work(transaction));
      });
    } catch (error) {
      if (error instanceof RolledBack) return error.result;
      throw error;
    }
  }

  async policy(): Promise<Policy> {
    return policyIn(await readState(this.store), this.overrides);
  }

  private async begin(session: Session): Promise<Transaction> {
    const state = await readState(session);
    return {
      session,
      state,
      policy: policyIn(state, this.overrides),
      now: this.clock(),
      topics: 0,
      tallies: new TallySheet(),
      notes: emptyNotes(),
    };
  }
}
