import { Turns } from '../core/event-loop.js';
import { readState } from '../store/state.js';
import type { Store } from '../store/store.js';
import type { State } from '../store/tables.js';

/** How a process learns what any writer did, itself included: by reading the store's one row of state. */
export class Follower {
  private readonly listeners: ((state: State, before: State) => void)[] = [];
  /** Whether the last poll failed. */
  isFailing: boolean = false;
  private readonly wakeUps = new Turns();
  private isWoken: boolean = false;

  private constructor(
    private readonly store: Store,
    public state: State,
  ) {}

  static async start(store: Store): Promise<Follower> {
    return new Follower(store, await readState(store));
  }

  onPoll(listener: (state: State, before: State) => void): void {
    this.listeners.push(listener);
  }

  /** Polls soon, and once for any number of wake-ups that come meanwhile. */
  wake(): void {
    if (this.isWoken) return;
    this.isWoken = true;
    this.wakeUps
      .take(() => {
        this.isWoken = false;
        return this.poll();
      })
      .catch(() => undefined);
  }

  async poll(): Promise<State> {
    const known = this.state;
    const state = await readState(this.store).catch((error: unknown) => {
      this.isFailing = true;
      throw error;
    });
    this.isFailing = false;
    // Polls can overlap, and an older answer must not undo a newer one.
    const before = this.state;
    if (
      before === known ||
      (state.countsVersion >= before.countsVersion && state.accessVersion >= before.accessVersion)
    ) {
      this.state = state;
      for (const listener of this.listeners) listener(state, before);
    }
    return this.state;
  }
}
