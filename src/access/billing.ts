import type Stripe from 'stripe';
import { Failure, messageOf } from '../core/failure.js';
import { type Clock, SECOND } from '../core/time.js';
import { accountById, accountOfCustomer, customerAccounts } from '../store/accounts.js';
import { addAuditEntry } from '../store/audit.js';
import { withLease } from '../store/leases.js';
import type { Store } from '../store/store.js';
import type { Account } from '../store/tables.js';
import { saveAccount } from './accounts.js';

export interface BillingSettings {
  stripeKey?: string;
  stripePrice?: string;
  stripeWebhookSecret?: string;
  stripeUrl?: string;
}

/** Stripe could not be reached, or refused us. The message is for the operator. */
export class BillingFault extends Error {}

const PAID = ['active', 'trialing'];
const OVER = ['canceled', 'incomplete_expired'];

/** Sells Pro. An event is only a reason to ask Stripe how things stand, so its order and repeats can't matter. */
export class Billing {
  private constructor(
    private readonly stripe: Stripe,
    private readonly settings: { price: string; webhookSecret: string },
    private readonly store: Store,
    private readonly clock: Clock,
  ) {}

  /** Nothing unless Stripe is set. */
  static async open(settings: BillingSettings, store: Store, clock: Clock): Promise<Billing | undefined> {
    const { stripeKey: key, stripePrice: price, stripeWebhookSecret: webhookSecret, stripeUrl } = settings;
    if (!key && !price && !webhookSecret) return undefined;
    if (!key || !price || !webhookSecret)
      throw new Failure('Billing needs all of --stripe-key, --stripe-price and --stripe-webhook-secret.');
    const url = stripeUrl ? new URL(stripeUrl) : undefined;
    const protocol = url?.protocol === 'http:' ? 'http' : 'https';
    const place =
      url && ({ host: url.hostname, port: url.port || (protocol === 'http' ? 80 : 443), protocol } as const);
    const { default: StripeClient } = await import('stripe');
    const stripe = new StripeClient(key, { ...place, telemetry: false, timeout: 10 * SECOND });
    return new Billing(stripe, { price, webhookSecret }, store, clock);
  }

  /** The address of a Checkout page, or of the portal if there is a subscription to mend and not one to buy. */
  async checkout(account: Account, returnUrl: string): Promise<string> {
    if (account.plan !== 'free') throw new Failure('This account is on a paid plan already.');
    const customer = account.customerId ?? (await this.addCustomer(account));
    if ((await this.subscriptionsOf(customer)).length > 0)
      return this.portal({ ...account, customerId: customer }, returnUrl);
    const page = await ask(
      this.stripe.checkout.sessions.create({
        mode: 'subscription',
        customer,
        client_reference_id: account.id,
        line_items: [{ price: this.settings.price, quantity: 1 }],
        success_url: returnUrl,
        cancel_url: returnUrl,
      }),
    );
    return page.url ?? returnUrl;
  }

  async portal({ customerId }: Account, returnUrl: string): Promise<string> {
    if (!customerId) throw new Failure('This account has never had a subscription.');
    return (await ask(this.stripe.billingPortal.sessions.create({ customer: customerId, return_url: returnUrl }))).url;
  }

  async receive(body: Buffer, signature: string): Promise<void> {
    let event: Stripe.Event;
    try {
      const { webhookSecret } = this.settings;
      event = this.stripe.webhooks.constructEvent(body, signature, webhookSecret, undefined, undefined, this.clock());
    } catch {
      throw new Failure('The Stripe-Signature header is missing, too old, or not of this body.');
    }
    const { customer } = (event.data?.object ?? {}) as { customer?: unknown };
    const account = typeof customer === 'string' ? await accountOfCustomer(this.store, customer) : undefined;
    if (account) await this.refresh(account);
  }

  /** Under a lease, so that an older answer from Stripe is never saved over a newer one. */
  async refresh({ id, customerId }: Account): Promise<void> {
    if (!customerId) return;
    await withLease(this.store, `billing ${id}`, this.clock, undefined, async () => {
      const paid = (await this.subscriptionsOf(customerId)).filter(({ status }) => PAID.includes(status));
      await this.store.write(async (session) => {
        const account = await accountById(session, id);
        if (!account || (paid.length === 0 && !isPaying(account))) return;
        const renews = paid.some((each) => !each.cancel_at && !each.cancel_at_period_end);
        const subscription = paid.length === 0 ? 'lapsed' : renews ? 'active' : 'ending';
        // Enterprise is the operator's to give and to take.
        const plan = account.plan === 'enterprise' ? account.plan : paid.length > 0 ? 'pro' : 'free';
        await saveAccount(session, account.email, { plan, subscription }, this.clock());
        const entry = {
          at: this.clock(),
          actor: 'Stripe',
          action: 'accounts set',
          subject: `${account.email}: plan ${plan}`,
        };
        if (plan !== account.plan) await addAuditEntry(session, entry);
      });
    });
  }

  /** For events that never arrived. */
  async refreshAll(signal: AbortSignal): Promise<void> {
    let fault: unknown;
    for (const account of await customerAccounts(this.store)) {
      if (signal.aborted) break;
      // One customer that Stripe has lost must not keep the rest from being checked.
      await this.refresh(account).catch((error: unknown) => {
        fault ??= error;
      });
    }
    if (fault) throw fault;
  }

  async cancel({ customerId }: Account): Promise<void> {
    for (const { id } of customerId ? await this.subscriptionsOf(customerId) : [])
      await ask(this.stripe.subscriptions.cancel(id));
  }

  private async addCustomer({ id, email }: Account): Promise<string> {
    const customer = await ask(
      this.stripe.customers.create({ email, metadata: { reefbell: id } }, { idempotencyKey: id }),
    );
    await this.store.write((session) => saveAccount(session, email, { customerId: customer.id }, this.clock()));
    return customer.id;
  }

  /** Each customer is made for one account, so all its subscriptions are Pro, at whatever price they were bought. */
  private async subscriptionsOf(customer: string): Promise<Stripe.Subscription[]> {
    const { data } = await ask(this.stripe.subscriptions.list({ customer, limit: 100 }));
    return data.filter(({ status }) => !OVER.includes(status));
  }
}

function isPaying({ subscription }: Account): boolean {
  return subscription === 'active' || subscription === 'ending';
}

function ask<Answer>(request: Promise<Answer>): Promise<Answer> {
  return request.catch((error: unknown) => {
    throw new BillingFault(`Stripe failed: ${messageOf(error).replace(/\b[rs]k_\S+/g, 'the key')}`);
  });
}
