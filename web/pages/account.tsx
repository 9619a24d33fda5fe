import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { ask, change, describeError } from '../lib/api.js';
import type { AccountPageProps } from '../lib/page.js';
import { href } from '../lib/router.js';
import { Card, Heading, Problem } from '../parts/basics.js';
import { Ask } from '../parts/dialog.js';
import { Field, Form, NewPassword } from '../parts/form.js';
import { goToStripe, Plans } from '../parts/plans.js';
import { Action, toast } from '../parts/toasts.js';

const SUBSCRIPTIONS = {
  active: 'Pro renews each month.',
  ending: 'Pro is cancelled, and lasts to the end of the time paid for.',
  past_due: 'Your subscription is overdue.',
  lapsed: 'Your subscription has ended.',
};

export function Account({ site, account, query }: AccountPageProps): VNode {
  // Stripe's event may come after the browser does.
  useEffect(() => {
    if (query.from === 'stripe') change('POST /app/billing/refresh', {}).catch((error) => toast(describeError(error)));
  }, []);
  async function changePassword(values: Record<'current' | 'password', string>): Promise<void> {
    await ask('POST /app/account/password', values);
    toast('Your password is changed, and other browsers are signed out.');
  }
  async function remove(values: Record<'password', string>): Promise<void> {
    await ask('POST /app/account/delete', values);
    location.assign(href('/'));
  }
  return (
    <>
      <Heading title="Account">{account.email}</Heading>
      {site.billing && account.subscription === 'past_due' && (
        <Problem>
          Your latest payment failed. You keep your plan while it is tried again. To keep it after that, update your
          card under Billing.
        </Problem>
      )}
      <Plans site={site} />
      {site.billing && account.subscription && (
        <Card title="Billing" aside={<Action onClick={() => goToStripe('portal')}>Manage or cancel</Action>}>
          <p>{SUBSCRIPTIONS[account.subscription]}</p>
        </Card>
      )}
      <Card title="Password">
        <Form clears submit="Change password" onSubmit={changePassword}>
          <Field label="Current password" name="current" type="password" autocomplete="current-password" />
          <NewPassword label="New password" />
        </Form>
      </Card>
      <Card
        title="Delete this account"
        aside={
          <Ask verb="Delete" subject="this account" danger onSubmit={remove}>
            <p>This can't be undone.</p>
            <Field label="Your password" name="password" type="password" autocomplete="current-password" />
          </Ask>
        }
      >
        <p class="muted">
          Its keys stop, its profiles, alerts and webhooks are deleted, its sensors' reports are taken back, and a
          subscription ends at once. Its resolvers get no more changes.
        </p>
      </Card>
    </>
  );
}
