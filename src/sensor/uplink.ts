import { isDeepStrictEqual } from 'node:util';
import { backOff } from '../client/back-off.js';
import type { Client } from '../client/client.js';
import { ApiError, ConnectionError, isCallError, isTransient } from '../client/errors.js';
import { LONG_AGO, type Monotonic } from '../client/monotonic.js';
import type { SensorHealth, SensorOrders } from '../contract/sensor.js';
import { Failure } from '../core/failure.js';
import { excerpt } from '../core/text.js';
import type { ListCopy } from './list-copy.js';
import type { Ownership } from './ownership.js';
import type { Spool } from './spool.js';

/** These statuses mean that the server will never accept the batch, however often it is sent. */
const REFUSED = [400, 413, 422];

export type SensorServer = Pick<Client, 'sensorHealth' | 'sensorOrders' | 'report'>;

/** Makes the sensor's calls to the server. After a failure, calls return at once until it is time to retry. */
export class Uplink {
  /** Why the last call to the server failed, or undefined if it succeeded. */
  fault: string | undefined;
  orders: SensorOrders | undefined;
  delivered: number = 0;
  /**
   * If true, a refusal such as a bad token is retried like an outage, so that a resolver's lookups are still recorded.
   */
  isPatient: boolean = false;
  private failures: number = 0;
  private retryAt: number = LONG_AGO;
  private hasAnswered: boolean = false;
  private awaitsApproval: boolean = false;

  constructor(
    private readonly client: SensorServer,
    private readonly ownership: Ownership | undefined,
    private readonly monotonic: Monotonic,
    private readonly signal: AbortSignal,
    private readonly onChange: (fault: string | undefined) => void,
    private readonly warn: (message: string) => void,
  ) {}

  /** True until the server confirms that the state belongs to this sensor. Until then, no log is read or batch sent. */
  get isStateInDoubt(): boolean {
    return this.ownership?.isInDoubt ?? false;
  }

  /**
   * Sends the sensor's health and fetches its orders. Without `health`, as in a dry run, it only fetches the orders.
   */
  checkIn(health: SensorHealth | undefined): Promise<boolean> {
    const { client, signal } = this;
    return this.attempt(async () => {
      this.orders = await (health ? client.sensorHealth(health, { signal }) : client.sensorOrders({ signal }));
      this.ownership?.confirm(this.orders);
    });
  }

  /**
   * Updates the copy of the list. Returns true if the copy is current, or if the sensor isn't yet approved to have it.
   */
  refresh(list: ListCopy, client: Client): Promise<boolean> {
    return this.attemptWithList(() => this.follow(list, client));
  }

  /** Like `attempt`, for calls that the server refuses until the sensor is approved. */
  attemptWithList(call: () => Promise<void>): Promise<boolean> {
    return this.attempt(async () => {
      try {
        await call();
        if (this.awaitsApproval) this.warn('This sensor is approved now, and has the list.');
        this.awaitsApproval = false;
      } catch (error) {
        if (!(error instanceof ApiError && error.status === 403)) throw error;
        this.awaitsApproval = true;
        this.warn('This sensor is not approved yet, so it gets no list and nothing that it sends counts.');
      }
    });
  }

  async deliver(spool: Spool, most: number): Promise<void> {
    for (let sent = 0; sent < most && spool.length > 0; sent++) {
      if (!(await this.attempt(() => this.deliverOldest(spool)))) return;
    }
  }

  private async follow(list: ListCopy, client: Client): Promise<void> {
    const { signal } = this;
    this.orders ??= await client.sensorOrders({ signal });
    const [{ profile }, before] = [this.orders, list.cursor];
    await list.refresh(client, profile, signal);
    await list.campaignCopy.follow(client, this.orders.campaigns ?? '', this.warn, signal);
    // A change to the profile also moves the cursor, so the orders are fetched again whenever the cursor has moved.
    if (!profile || list.cursor === before) return;
    this.orders = await client.sensorOrders({ signal });
    if (!isDeepStrictEqual(this.orders.profile, profile)) await list.refresh(client, this.orders.profile, signal);
  }

  private async deliverOldest(spool: Spool): Promise<void> {
    const batch = spool.oldest();
    if (!batch) return this.warn(`A batch on disk is damaged, and was set aside as ${spool.setAside()}.`);
    try {
      const { accepted, rejected } = await this.client.report(batch, { signal: this.signal });
      if (typeof accepted !== 'number') throw new ConnectionError('What answers at --server is not Reefbell');
      if (rejected[0]) this.warn(`The server rejected some items: ${excerpt(rejected[0].reason, 200)}.`);
      this.delivered += accepted;
      spool.removeOldest();
    } catch (error) {
      if (!(error instanceof ApiError && REFUSED.includes(error.status))) throw error;
      this.warn(
        `The server refused a batch (${excerpt(error.message, 200)}), which was set aside as ${spool.setAside()}.`,
      );
    }
  }

  /** Tells whether the call was made and worked. After a failure, no call is made until a pause has passed. */
  async attempt(call: () => Promise<void>): Promise<boolean> {
    if (this.monotonic() < this.retryAt || this.signal.aborted) return false;
    try {
      if (this.isStateInDoubt) this.ownership?.confirm(await this.client.sensorOrders({ signal: this.signal }));
      await call();
      if (this.fault) this.onChange(undefined);
      this.fault = undefined;
      this.failures = 0;
      this.hasAnswered = true;
      return true;
    } catch (error) {
      if (this.signal.aborted) return false;
      this.noteFault(error);
      return false;
    }
  }

  private noteFault(error: unknown): void {
    if (!isCallError(error)) throw error;
    const message = excerpt(error.message, 300);
    if (error instanceof ApiError && error.status === 401 && !this.isPatient)
      throw new Failure(`The server refused the token (${message}); check --token.`);
    // If the server has answered before, an odd answer is more likely from a proxy during an upgrade, and is retried.
    if (!isTransient(error) && !this.hasAnswered && !this.isPatient)
      throw new Failure(`No Reefbell answers at that address (${message}); check --server.`);

    this.retryAt = this.monotonic() + backOff(this.failures++, error);
    if (!this.fault) this.onChange(message);
    this.fault = message;
  }
}
