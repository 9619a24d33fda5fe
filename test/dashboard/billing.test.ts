import Stripe from 'stripe';
import { expect, test } from 'vitest';
import { freePort } from '../../harness/ports.js';
import { SECOND } from '../../src/core/time.js';
import { member, PASSWORD } from '../support/dashboard.js';
import { service } from '../support/service.js';
import { mailServer } from '../support/smtp.js';
import { stripeStandIn } from '../support/stripe.js';
import { eventually } from '../support/world.js';

const SECRET = 'whsec_made_up';

/** The real SDK against a stand-in for Stripe's API, on loopback. */
async function shop(settings = {}) {
  const { url, stripe } = await stripeStandIn();
  const running = await service({
    stripeKey: 'sk_test_made_up',
    stripePrice: 'price_1',
    stripeWebhookSecret: SECRET,
    stripeUrl: url,
    ...settings,
  });
  async function send(type, { secret = SECRET, age = 0, status = 'active' } = {}) {
    const payload = JSON.stringify({
      id: 'evt_1',
      object: 'event',
      type,
      data: { object: { customer: 'cus_1', status } },
    });
    const signature = Stripe.webhooks.generateTestHeaderString({
      payload,
      secret,
      timestamp: running.clock() / SECOND - age,
    });
    return (
      await running.call('/stripe/webhook', undefined, {
        method: 'POST',
        body: payload,
        headers: { 'stripe-signature': signature },
      })
    ).status;
  }
  const ann = await member(running);
  await running.account('ann@example.org', { verified: 1 });
  const checkout = await ann.does('billing checkout');
  return { running, stripe, send, ann, checkout };
}

test('paying makes Pro and a lapse Free, whatever the order and repeats of the events', async () => {
  const { stripe, send, ann, checkout } = await shop();
  expect(checkout.url).toBe('https://checkout.example/1');
  expect(stripe.pages[0]).toMatchObject({
    mode: 'subscription',
    customer: 'cus_1',
    'line_items[0][price]': 'price_1',
    'allowed_payment_method_types[0]': 'card',
  });
  await ann.does('billing refresh');
  expect(await ann.plan()).toBe('free');

  stripe.subscriptions = [{ id: 'sub_1', status: 'active' }];
  expect(
    await Promise.all([
      send('checkout.session.completed'),
      send('customer.subscription.created', { status: 'incomplete' }),
    ]),
  ).toEqual([200, 200]);
  expect(await ann.plan()).toBe('pro');

  stripe.subscriptions[0].cancel_at_period_end = true;
  await send('customer.subscription.updated');
  expect((await ann.ok('GET /app/site')).account).toMatchObject({ plan: 'pro', subscription: 'ending' });

  stripe.subscriptions = [{ id: 'sub_1', status: 'unpaid' }];
  await send('customer.subscription.updated', { status: 'unpaid' });
  await send('checkout.session.completed');
  expect(await ann.plan()).toBe('free');
  expect((await ann.does('billing checkout')).url).toBe('https://portal.example/1');
});

test('a forged or old event changes nothing, and one that meets a fault is asked for again', async () => {
  const { stripe, send, ann } = await shop();
  stripe.subscriptions = [{ id: 'sub_1', status: 'active' }];
  expect([await send('invoice.paid', { secret: 'whsec_other' }), await send('invoice.paid', { age: 3600 })]).toEqual([
    400, 400,
  ]);
  stripe.refuses = true;
  expect(await send('invoice.paid')).toBe(502);
  expect(await ann.plan()).toBe('free');
});

test('a lapse with no event is noticed, and a plan that the operator gave is left alone', async () => {
  const { running, stripe, send, ann } = await shop();
  stripe.subscriptions = [{ id: 'sub_1', status: 'active' }];
  await send('invoice.paid');
  stripe.subscriptions = [];
  await running.restart();
  await eventually(ann.plan).toBe('free');
  await running.account('ann@example.org', { plan: 'pro' });
  await send('customer.subscription.deleted');
  expect(await ann.plan()).toBe('pro');
});

test('deleting an account cancels its subscription and its open page', async () => {
  const { stripe, ann } = await shop();
  stripe.subscriptions = [{ id: 'sub_1', status: 'active' }];
  await ann.does('sign-in delete', { password: PASSWORD });
  expect(stripe.subscriptions).toEqual([]);
  expect(stripe.pages[0].status).toBe('expired');
});

test('only the newest Checkout page can be paid, even of several opened together', async () => {
  const { stripe, ann } = await shop();
  await Promise.all([ann.does('billing checkout'), ann.does('billing checkout')]);
  expect(stripe.pages.map(({ status }) => status)).toEqual(['expired', 'expired', 'open']);
});

test('an address that is not confirmed gets no Checkout page', async () => {
  const { running, stripe, ann } = await shop();
  await running.restart({ smtpUrl: `smtp://127.0.0.1:${await freePort()}`, mailFrom: 'bell@example.org' });
  await running.account('ann@example.org', { verified: 0 });
  expect((await ann.tries('billing checkout')).body.message).toMatch(/Verify your address/);
  expect(stripe.pages).toHaveLength(1);
});

test.each([
  ['deleted', { id: 'cus_1', deleted: true }],
  ['unknown', undefined],
])('a customer that is %s at Stripe lapses, can buy again, and can leave', async (_how, lost) => {
  const { stripe, send, ann } = await shop();
  stripe.subscriptions = [{ id: 'sub_1', status: 'active' }];
  await send('invoice.paid');
  stripe.subscriptions = [];
  stripe.customers.cus_1 = lost;
  expect((await ann.tries('billing portal')).body.message).toMatch(/no longer has/);
  expect(await ann.plan()).toBe('free');
  await ann.does('billing checkout');
  expect(stripe.pages.at(-1).customer).toBe('cus_2');
  stripe.customers.cus_2 = lost;
  await ann.does('sign-in delete', { password: PASSWORD });
});

test('a subscriber is Pro again after a spell with the wrong key', async () => {
  const { stripe, send, ann } = await shop();
  stripe.subscriptions = [{ id: 'sub_1', status: 'active' }];
  const { customers } = stripe;
  for (const [known, plan] of [
    [customers, 'pro'],
    [{}, 'free'],
    [customers, 'pro'],
  ]) {
    stripe.customers = known;
    await send('invoice.paid');
    expect(await ann.plan()).toBe(plan);
  }
});

test('a failed charge keeps Pro while Stripe tries again, and is mailed once', async () => {
  const { port, mails } = await mailServer();
  const { stripe, send, ann } = await shop({ smtpUrl: `smtp://127.0.0.1:${port}`, mailFrom: 'bell@example.org' });
  const become = async (status) => {
    stripe.subscriptions = [{ id: 'sub_1', status }];
    expect(await Promise.all([send('customer.subscription.updated'), send('invoice.updated')])).toEqual([200, 200]);
    return (await ann.ok('GET /app/site')).account;
  };
  await become('active');
  expect(await become('past_due')).toMatchObject({ plan: 'pro', subscription: 'past_due' });
  expect(await become('unpaid')).toMatchObject({ plan: 'free', subscription: 'lapsed' });
  expect(mails.filter((mail) => mail.includes('payment failed'))).toEqual([
    expect.stringContaining('To: ann@example.org'),
  ]);
});
