import type { VNode } from 'preact';
import type { Site } from '../../src/contract/dashboard/records.js';
import { OWN } from '../lib/admin.js';
import { count } from '../lib/format.js';
import { href } from '../lib/router.js';
import { Badge } from './basics.js';
import { Action } from './toasts.js';

export async function goToStripe(page: 'checkout' | 'portal'): Promise<void> {
  location.assign((await OWN.operate(page === 'checkout' ? 'billing checkout' : 'billing portal', {})).url);
}

export function Plans({ site: { plans, account, person, billing } }: { site: Site }): VNode {
  const rate = (plan: 'free' | 'pro'): string =>
    `${count(plans[plan].perMinute)} requests a minute, ${count(plans[plan].perDay)} a day`;
  const signUp = !person && (
    <a class="button primary" href={href('/sign-up')}>
      Sign up, with no card
    </a>
  );
  const upgrade = !billing ? (
    <p class="muted">Ask this service's operator to upgrade you.</p>
  ) : account && account.role !== 'owner' ? (
    <p class="muted">Ask one of this account's owners to upgrade.</p>
  ) : person && !person.verified ? (
    <p class="muted">Confirm your e-mail address first, then upgrade.</p>
  ) : account ? (
    <Action primary onClick={() => goToStripe('checkout')}>
      Upgrade to Pro
    </Action>
  ) : (
    <p class="muted">Sign up first, then upgrade.</p>
  );
  const offers = [
    {
      plan: 'free',
      price: '$0',
      has: [
        rate('free'),
        '1 network profile and 2 webhooks',
        'Alerts from your own sensors',
        'Recent threats, statistics and lists',
        'Test keys for every endpoint',
      ],
      step: signUp,
    },
    {
      plan: 'pro',
      price: '$99 a month',
      has: [
        rate('pro'),
        '100 network profiles and 20 webhooks',
        '50 watched domains',
        'Customers of your own, within those numbers',
        `The live stream, ${plans.pro.streams} at once`,
        'IP reputation and bulk lookups',
        'TAXII, a MISP feed and exports',
      ],
      step: (account?.plan ?? 'free') === 'free' && upgrade,
    },
    {
      plan: 'enterprise',
      price: 'Custom',
      has: ['Limits set for you', 'Any number of profiles', 'Everything in Pro'],
      step: <p class="muted">Ask this service's operator.</p>,
    },
  ];
  return (
    <section class="stack">
      <h2>Plans</h2>
      <div class="plans">
        {offers.map(({ plan, price, has, step }) => (
          <div key={plan} class="card">
            <h3>{plan}</h3>
            <strong>{price}</strong>
            <ul>
              {has.map((item) => (
                <li key={item}>{item}</li>
              ))}
            </ul>
            <div>{account?.plan === plan ? <Badge tone="good">Your plan</Badge> : step}</div>
          </div>
        ))}
      </div>
    </section>
  );
}
