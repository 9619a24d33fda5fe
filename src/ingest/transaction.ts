import { setImmediate as nextTurn } from 'node:timers/promises';
import { advanceEditions, advanceListEditions } from '../core/edition.js';
import { Unavailable } from '../core/failure.js';
import type { Guard } from '../core/guard.js';
import type { Policy } from '../core/policy.js';
import type { Clock } from '../core/time.js';
import { GuardCache } from '../store/guard-rules.js';
import { readState, updateState } from '../store/state.js';
import type { Session, Store } from '../store/store.js';
import type { State } from '../store/tables.js';
import { TallySheet } from '../store/tallies.js';

/** How many subjects one transaction takes before it lets other writers in. */
export const BATCH_SIZE: number = 5000;

/** For the server's own chores, which share a thread with requests. */
export const CHORE_SIZE: number = 1000;

/** One write transaction, with all that judging needs. Changes to `state` and `tallies` are saved at its end. */
export interface Step {
  session: Session;
  now: number;
  policy: Policy;
  guard: Guard;
  state: State;
  tallies: TallySheet;
}

interface Group {
  works: ((step: Step) => Promise<unknown>)[];
  size: number;
  results: Promise<unknown[]>;
}

class Rehearsed<Result> {
  constructor(readonly result: Result) {}
}

/** The door through which every change to evidence and threats goes. */
export class Ledger {
  /** Whether the store could not take the last write. */
  isFailing: boolean = false;
  private group: Group | undefined;
  private readonly guards = new GuardCache();

  constructor(
    readonly store: Store,
    readonly policy: Policy,
    readonly clock: Clock,
  ) {}

  async write<Result>(work: (step: Step) => Promise<Result>): Promise<Result> {
    try {
      const written = await this.store.write(async (session) => {
        const step = await this.begin(session);
        const before = { ...step.state };
        const result = await work(step);
        await step.tallies.save(session);
        const { head, listHead } = step.state;
        const editions = {
          ...(head !== before.head && advanceEditions(before, head, this.clock())),
          ...(listHead !== before.listHead && advanceListEditions(before, listHead, this.clock())),
        };
        // Only what the step changed, since work such as saving an account writes the state by itself.
        const own = Object.entries(step.state).filter(([field, value]) => value !== before[field as keyof State]);
        await updateState(session, {
          ...Object.fromEntries(own),
          ...editions,
          countsVersion: before.countsVersion + 1,
        });
        return result;
      });
      this.isFailing = false;
      return written;
    } catch (error) {
      this.isFailing ||= error instanceof Unavailable;
      if (!(error instanceof Rehearsed)) this.guards.forget();
      throw error;
    }
  }

  /** Like `write`, but small works that wait at the same time share one transaction, and so one sync to disk. */
  writeTogether<Result>(size: number, work: (step: Step) => Promise<Result>): Promise<Result> {
    const open = this.group && this.group.size + size <= CHORE_SIZE ? this.group : this.newGroup();
    const index = open.works.push(work) - 1;
    open.size += size + 1;
    return open.results.then(
      (results) => results[index] as Result,
      // One that fails must not take the others with it.
      (error: unknown) =>
        open.works.length === 1 || error instanceof Unavailable ? Promise.reject(error) : this.write(work),
    );
  }

  private newGroup(): Group {
    const close = (): void => {
      if (this.group === group) this.group = undefined;
    };
    const writeAll = async (step: Step): Promise<unknown[]> => {
      close();
      const results: unknown[] = [];
      for (const work of group.works) results.push(await work(step));
      return results;
    };
    const group: Group = {
      works: [],
      size: 0,
      results: nextTurn()
        .then(() => this.write(writeAll))
        .finally(close),
    };
    this.group = group;
    return group;
  }

  /** Does the real work and then takes it back, so that a dry run can't differ from the real one. */
  async rehearse<Result>(work: (step: Step) => Promise<Result>): Promise<Result> {
    try {
      return await this.write(async (step) => {
        throw new Rehearsed(await work(step));
      });
    } catch (error) {
      if (error instanceof Rehearsed) return error.result;
      throw error;
    }
  }

  /** Call after changing the guard's rules in a step. Every other process then loads them too. */
  async reloadGuard(step: Step): Promise<void> {
    step.guard = await this.guards.at(step.session, ++step.state.guardVersion);
  }

  /** The guard and the state as they are now, for reading. */
  async current(): Promise<{ guard: Guard; state: State }> {
    const state = await readState(this.store);
    return { state, guard: await this.guards.at(this.store, state.guardVersion) };
  }

  private async begin(session: Session): Promise<Step> {
    const state = await readState(session);
    const guard = await this.guards.at(session, state.guardVersion);
    return { session, state, guard, policy: this.policy, now: this.clock(), tallies: new TallySheet() };
  }
}
