import { text } from 'node:stream/consumers';
import Stripe from 'stripe';
import { expect, test } from 'vitest';
import { SECOND } from '../../src/core/time.js';
import { service } from '../support/service.js';
import { member, PASSWORD } from '../support/dashboard.js';
import { web } from '../support/web.js';
import { eventually } from '../support/world.js';

const SECRET = 'whsec_made_up';

/** The real SDK against a stand-in for Stripe's API, on loopback. */
async function shop() {
  const stripe = { subscriptions: [], forms: [] };
  const answer = (make) => async (response, request) => {
    stripe.forms.push(Object.fromEntries(new URLSearchParams(await text(request))));
    response.end(JSON.stringify(make()));
  };
  const { url, pages } = await web({
    '/v1/customers': answer(() => ({ id: 'cus_1' })),
    '/v1/checkout/sessions': answer(() => ({ url: 'https://checkout.example/1' })),
    '/v1/billing_portal/sessions': answer(() => ({ url: 'https://portal.example/1' })),
    '/v1/subscriptions?customer=cus_1&limit=100': answer(() => ({ data: stripe.subscriptions })),
    '/v1/subscriptions/sub_1': answer(() => stripe.subscriptions.pop()),
  });
  const running = await service({
    stripeKey: 'sk_test_made_up',
    stripePrice: 'price_1',
    stripeWebhookSecret: SECRET,
    stripeUrl: url,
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
  const checkout = await ann.ok('POST /app/billing/checkout');
  return { running, stripe, pages, send, ann, checkout };
}

test('paying makes Pro and a lapse Free, whatever the order and repeats of the events', async () => {
  const { stripe, send, ann, checkout } = await shop();
  expect(checkout.url).toBe('https://checkout.example/1');
  expect(stripe.forms.at(-1)).toMatchObject({
    mode: 'subscription',
    customer: 'cus_1',
    'line_items[0][price]': 'price_1',
  });
  await ann.ok('POST /app/billing/refresh');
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

  stripe.subscriptions = [{ id: 'sub_1', status: 'past_due' }];
  await send('customer.subscription.updated', { status: 'past_due' });
  await send('checkout.session.completed');
  expect(await ann.plan()).toBe('free');
  expect((await ann.ok('POST /app/billing/checkout')).url).toBe('https://portal.example/1');
});

test('a forged or old event changes nothing, and one that meets a fault is asked for again', async () => {
  const { stripe, pages, send, ann } = await shop();
  stripe.subscriptions = [{ id: 'sub_1', status: 'active' }];
  expect([await send('invoice.paid', { secret: 'whsec_other' }), await send('invoice.paid', { age: 3600 })]).toEqual([
    400, 400,
  ]);
  pages['/v1/subscriptions?customer=cus_1&limit=100'] = undefined;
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

test('deleting an account cancels its subscription', async () => {
  const { stripe, ann } = await shop();
  stripe.subscriptions = [{ id: 'sub_1', status: 'active' }];
  await ann.ok('POST /app/account/delete', { password: PASSWORD });
  expect(stripe.subscriptions).toEqual([]);
});
