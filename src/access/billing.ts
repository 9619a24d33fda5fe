import type Stripe from 'stripe';
import { codeOf, Failure, messageOf } from '../core/failure.js';
import { type Clock, SECOND } from '../core/time.js';
import { accountById, accountOfCustomer, customerAccounts } from '../store/accounts.js';
import { addAuditEntry } from '../store/audit.js';
import { withLease } from '../store/leases.js';
import type { Store } from '../store/store.js';
import type { Account } from '../store/tables/access.js';
import { isPaying, saveAccount } from './accounts.js';
import { peopleWithRole } from './grants.js';
import { type MailSettings, mailerFor, type SendMail } from './mail.js';

export interface BillingSettings extends MailSettings {
  publicUrl?: string;
  stripeKey?: string;
  stripePrice?: string;
  stripeWebhookSecret?: string;
  stripeUrl?: string;
}

/** Stripe or the mail server could not be reached, or refused a request. The message is meant for the operator. */
export class BillingFault extends Error {}

type Standing = NonNullable<Account['subscription']>;

const PAID = ['active', 'trialing'];
const OVER = ['canceled', 'incomplete_expired'];

/**
 * Sells the Pro plan through Stripe. An event from Stripe only makes this class fetch the customer's current
 * subscriptions, so events that are repeated or out of order do no harm.
 */
export class Billing {
  private constructor(
    private readonly stripe: Stripe,
    private readonly settings: { price: string; webhookSecret: string; publicUrl: string | undefined },
    private readonly sendMail: SendMail | undefined,
    private readonly store: Store,
    private readonly clock: Clock,
  ) {}

  /** Returns undefined if Stripe is not configured. */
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
    return new Billing(
      stripe,
      { price, webhookSecret, publicUrl: settings.publicUrl },
      mailerFor(settings),
      store,
      clock,
    );
  }

  /** Returns the URL of a Checkout page, or of Stripe's billing portal if the customer already has a subscription. */
  checkout({ id }: Account, returnUrl: string): Promise<string> {
    return this.inTurn(id, async (account) => {
      if (!account) throw new Failure('This account has been deleted.');
      if (account.providerId)
        throw new Failure("This account uses its provider's plan; ask the provider to change that plan.");
      if (account.plan !== 'free') throw new Failure('This account is on a paid plan already.');
      const customer = (await this.customerOf(account)) ?? (await this.addCustomer(account));
      // Open Checkout pages are expired first, so that one that was paid a moment ago shows up as a subscription below.
      await this.expirePages(customer);
      if ((await this.subscriptionsOf(customer)).length > 0) return this.portalOf(customer, returnUrl);
      const page = await ask(
        this.stripe.checkout.sessions.create({
          mode: 'subscription',
          customer,
          client_reference_id: id,
          line_items: [{ price: this.settings.price, quantity: 1 }],
          // Only cards are allowed. With a bank debit, a subscription stays active when the payment fails days later.
          allowed_payment_method_types: ['card'],
          success_url: returnUrl,
          cancel_url: returnUrl,
        }),
      );
      return page.url ?? returnUrl;
    });
  }

  async portal(account: Account, returnUrl: string): Promise<string> {
    if (!account.customerId) throw new Failure('This account has never had a subscription.');
    const customer = await this.customerOf(account);
    if (customer) return this.portalOf(customer, returnUrl);
    await this.refresh(account);
    throw new Failure('Stripe no longer has a subscription for this account; reload the page and upgrade again.');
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

  async refresh({ id }: Account): Promise<void> {
    const overdue = await this.inTurn(id, async (account) => {
      if (!account?.customerId) return undefined;
      const standing = standingOf(await this.subscriptionsOf(account.customerId));
      await this.saveStanding(id, standing);
      return standing === 'past_due' && account.subscription !== 'past_due' ? account : undefined;
    });
    if (overdue) await this.tellOverdue(overdue);
  }

  /** Checks every customer's subscriptions, in case an event from Stripe never arrived. */
  async refreshAll(signal: AbortSignal): Promise<void> {
    let fault: unknown;
    for (const account of await customerAccounts(this.store)) {
      if (signal.aborted) break;
      // An error for one customer must not keep the others from being checked.
      await this.refresh(account).catch((error: unknown) => {
        fault ??= error;
      });
    }
    if (fault) throw fault;
  }

  /** Cancels the account's subscriptions and expires its open Checkout pages, so that nothing can be charged. */
  cancel({ id }: Account): Promise<void> {
    return this.inTurn(id, async (account) => {
      const customer = account && (await this.customerOf(account));
      if (!customer) return;
      await this.expirePages(customer);
      for (const each of await this.subscriptionsOf(customer)) await ask(this.stripe.subscriptions.cancel(each.id));
    });
  }

  /**
   * Runs the work under the account's billing lease. Otherwise two Checkout pages could be opened at once, or an older
   * answer from Stripe could be saved over a newer one.
   */
  private inTurn<Result>(id: string, work: (account: Account | undefined) => Promise<Result>): Promise<Result> {
    return withLease(this.store, `billing ${id}`, this.clock, undefined, async () =>
      work(await accountById(this.store, id)),
    );
  }

  private saveStanding(id: string, subscription: Standing): Promise<void> {
    return this.store.write(async (session) => {
      const account = await accountById(session, id);
      if (!account || (subscription === 'lapsed' && !isPaying(account))) return;
      // Only the operator gives or takes the Enterprise plan, and a provider's customer keeps the provider's plan.
      const plan =
        account.plan === 'enterprise' || account.providerId ? account.plan : subscription === 'lapsed' ? 'free' : 'pro';
      await saveAccount(session, account.email, { plan, subscription }, this.clock());
      const subject = `${account.email}: plan ${plan}`;
      if (plan !== account.plan)
        await addAuditEntry(session, {
          at: this.clock(),
          accountId: id,
          actor: 'Stripe',
          action: 'accounts set',
          subject,
        });
    });
  }

  private async tellOverdue({ id }: Account): Promise<void> {
    const { publicUrl } = this.settings;
    const text = [
      'The latest payment for your Reefbell subscription failed. You keep your plan while it is tried again.',
      `To keep it after that, update your card on your account page${publicUrl ? `:\n${publicUrl}/account` : '.'}`,
    ].join('\n\n');
    for (const { email } of await peopleWithRole(this.store, id, 'owner'))
      await this.sendMail?.(email, 'Your Reefbell payment failed', text).catch((error: unknown) => {
        throw new BillingFault(`The mail to ${id} about a failed payment was not sent: ${messageOf(error)}`);
      });
  }

  /**
   * Returns the account's Stripe customer id. Returns undefined if there is none, if the customer was deleted at
   * Stripe, or if the customer was made with other API keys, such as test keys.
   */
  private async customerOf({ customerId }: Account): Promise<string | undefined> {
    if (!customerId) return undefined;
    const customer = await ask(unlessMissing(this.stripe.customers.retrieve(customerId)));
    return customer && !customer.deleted ? customerId : undefined;
  }

  /**
   * Creates a Stripe customer. The id of a customer that Stripe can't find is replaced only here, so that running for a
   * while with the wrong API key doesn't detach subscribers from their accounts.
   */
  private async addCustomer({ id, email, customerId: lost }: Account): Promise<string> {
    // Stripe remembers an idempotency key for a day, so reusing the first key would return the lost customer again.
    const idempotencyKey = lost ? `${id}-after-${lost}` : id;
    const customer = await ask(this.stripe.customers.create({ email, metadata: { reefbell: id } }, { idempotencyKey }));
    await this.store.write((session) => saveAccount(session, email, { customerId: customer.id }, this.clock()));
    return customer.id;
  }

  private async portalOf(customer: string, returnUrl: string): Promise<string> {
    return (await ask(this.stripe.billingPortal.sessions.create({ customer, return_url: returnUrl }))).url;
  }

  /** A Checkout page can be paid for a day after it was opened, and each paid page would start another subscription. */
  private async expirePages(customer: string): Promise<void> {
    const { sessions } = this.stripe.checkout;
    const { data } = await ask(sessions.list({ customer, status: 'open', limit: 100 }));
    for (const { id } of data) await ask(sessions.expire(id));
  }

  /** A Stripe customer is made for one account, so each of its subscriptions counts as Pro, whatever its price. */
  private async subscriptionsOf(customer: string): Promise<Stripe.Subscription[]> {
    const list = await ask(unlessMissing(this.stripe.subscriptions.list({ customer, limit: 100 })));
    return list?.data.filter(({ status }) => !OVER.includes(status)) ?? [];
  }
}

function standingOf(subscriptions: readonly Stripe.Subscription[]): Standing {
  const paid = subscriptions.filter(({ status }) => PAID.includes(status));
  if (paid.length > 0) return paid.some((each) => !each.cancel_at && !each.cancel_at_period_end) ? 'active' : 'ending';
  return subscriptions.some(({ status }) => status === 'past_due') ? 'past_due' : 'lapsed';
}

function unlessMissing<Answer>(request: Promise<Answer>): Promise<Answer | undefined> {
  return request.catch((error: unknown) => {
    if (codeOf(error) !== 'resource_missing') throw error;
    return undefined;
  });
}

function ask<Answer>(request: Promise<Answer>): Promise<Answer> {
  return request.catch((error: unknown) => {
    throw new BillingFault(`Stripe failed: ${messageOf(error).replace(/\b[rs]k_\S+/g, 'the key')}`);
  });
}
