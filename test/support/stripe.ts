import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

const MISSING = { error: { type: 'invalid_request_error', code: 'resource_missing', message: 'No such customer' } };

/** A stand-in for the parts of Stripe's API that billing uses. A test changes `stripe` as Stripe would. */
export async function stripeStandIn() {
  const stripe = { customers: {}, subscriptions: [], pages: [], refuses: false };
  const made = new Map();
  const routes = {
    'POST /v1/customers'({ key }) {
      if (!made.has(key)) {
        const id = `cus_${made.size + 1}`;
        made.set(key, { id });
        stripe.customers[id] = { id };
      }
      return made.get(key);
    },
    'GET /v1/customers/ID': ({ id }) => stripe.customers[id] ?? MISSING,
    'POST /v1/checkout/sessions'({ form }) {
      const number = stripe.pages.length + 1;
      stripe.pages.push({ ...form, id: `cs_${number}`, status: 'open', url: `https://checkout.example/${number}` });
      return stripe.pages.at(-1);
    },
    'GET /v1/checkout/sessions': ({ form }) => ({
      data: stripe.pages.filter(({ customer, status }) => customer === form.customer && status === form.status),
    }),
    'POST /v1/checkout/sessions/ID/expire': ({ id }) =>
      Object.assign(
        stripe.pages.find((page) => page.id === id),
        { status: 'expired' },
      ),
    'POST /v1/billing_portal/sessions': () => ({ url: 'https://portal.example/1' }),
    'GET /v1/subscriptions': () => ({ data: stripe.subscriptions }),
    'DELETE /v1/subscriptions/ID': () => stripe.subscriptions.pop(),
  };

  const server = createServer(async (request, response) => {
    const [path, query] = request.url.split('?');
    const form = Object.fromEntries(new URLSearchParams(query ?? (await text(request))));
    const [id] = /[a-z]+_\d+/.exec(path) ?? [];
    const route = routes[`${request.method} ${path.replace(id, 'ID')}`];
    const customer = stripe.customers[form.customer];
    let answer = MISSING;
    if (stripe.refuses || !route) answer = { error: { type: 'invalid_request_error', message: 'Refused' } };
    else if (!form.customer || (customer && !customer.deleted))
      answer = route({ id, form, key: request.headers['idempotency-key'] });
    response.writeHead('error' in answer ? 400 : 200).end(JSON.stringify(answer));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, stripe };
}
