import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { messageOf } from '../../core/failure.js';
import { Mutex } from '../../core/mutex.js';
import type { Clock } from '../../core/time.js';
import { SECOND } from '../../core/time.js';
import type { Ingest } from '../../ingest/ingest.js';
import { type Sent, send } from '../../operations/webhooks/send.js';
import type { Publisher } from '../../publish/publisher.js';
import { sourcesAt } from '../../publish/scope.js';
import { readState } from '../../store/state.js';
import { dueWebhooks } from '../../store/webhooks.js';
import { advance, type Order, type Step } from './advance.js';

const STEPS_IN_A_COMMIT = 10;
const STORE_RETRY: number = 5 * SECOND;

interface DispatcherParts {
  ingest: Ingest;
  live: Publisher;
  leadership: { hold(): Promise<boolean> };
  clock: Clock;
  log: Logger;
}

/**
 * Delivers webhooks while this node is the leader. Each webhook has its own loop, which sends one request at a time.
 */
export class Dispatcher {
  private readonly loops = new Map<string, Promise<void>>();
  private readonly commits = new Mutex();
  /** The steps that will share the next commit to be queued. */
  private gathering: { orders: Order[]; steps: Promise<(Step | undefined)[]> } | undefined;
  private lastFault: string | undefined;

  constructor(private readonly services: DispatcherParts) {}

  async startDue(signal: AbortSignal): Promise<void> {
    const { ingest, live, clock } = this.services;
    for (const id of await dueWebhooks(ingest.store, live.replica.state, clock())) {
      if (this.loops.has(id)) continue;
      this.loops.set(
        id,
        this.drain(id, signal).finally(() => this.loops.delete(id)),
      );
    }
  }

  /** Waits for the delivery loops to end. Call this after aborting the signal that was given to `startDue`. */
  async settled(): Promise<void> {
    await Promise.all(this.loops.values());
  }

  private async drain(id: string, signal: AbortSignal): Promise<void> {
    const { leadership, clock, log } = this.services;
    let sent: Sent | undefined;
    for (;;) {
      try {
        const step = await this.step({ id, sent, goOn: !signal.aborted && (await leadership.hold()) });
        if (sent?.attempt.error && step?.webhook.disabledReason)
          log.warn(`webhook ${id} is off: ${step.webhook.disabledReason}`);
        sent = this.lastFault = undefined;
        if (step?.message) sent = await send(step.webhook, step.message, clock(), signal);
        else if (!step?.isBehind) return;
      } catch (error) {
        if (signal.aborted) return;
        if (messageOf(error) !== this.lastFault) log.error(`sending webhooks failed: ${messageOf(error)}`);
        this.lastFault = messageOf(error);
        // `sent` is kept until the store can record the attempt. Otherwise the endpoint would get the message again.
        await sleep(STORE_RETRY, undefined, { signal }).catch(() => undefined);
      }
    }
  }

  private async step(order: Order): Promise<Step | undefined> {
    if (!this.gathering || this.gathering.orders.length === STEPS_IN_A_COMMIT) {
      const orders: Order[] = [];
      this.gathering = { orders, steps: this.commits.run(() => this.commit(orders)) };
    }
    const { orders, steps } = this.gathering;
    const place = orders.push(order) - 1;
    return (await steps)[place];
  }

  private async commit(orders: Order[]): Promise<(Step | undefined)[]> {
    const { ingest, live, clock } = this.services;
    await nextTurn();
    if (this.gathering?.orders === orders) this.gathering = undefined;
    return ingest.store.write(async (session) => {
      const state = await readState(session);
      const sources = await sourcesAt(session, state, live.replica);
      const steps: (Step | undefined)[] = [];
      for (const order of orders) steps.push(await advance({ session, state, sources, now: clock() }, order));
      return steps;
    });
  }
}
