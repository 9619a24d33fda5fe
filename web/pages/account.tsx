import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { OWN } from '../lib/admin.js';
import { describeError } from '../lib/api.js';
import { capital } from '../lib/format.js';
import type { AccountPageProps } from '../lib/page.js';
import { href } from '../lib/router.js';
import { Card, Heading, Problem } from '../parts/basics.js';
import { ConfirmFields } from '../parts/confirm-fields.js';
import { Ask } from '../parts/dialog.js';
import { goToStripe, Plans } from '../parts/plans.js';
import { Action, toast } from '../parts/toasts.js';

const SUBSCRIPTIONS = {
  active: 'Pro renews each month.',
  ending: 'Pro is cancelled, and lasts to the end of the time paid for.',
  past_due: 'Your subscription is overdue.',
  lapsed: 'Your subscription has ended.',
};

export function Account({ site, account, person, query }: AccountPageProps): VNode {
  // The browser can return from Stripe before Stripe's webhook reaches the server, so refresh the subscription now.
  useEffect(() => {
    if (query.from === 'stripe') OWN.operate('billing refresh', {}).catch((error) => toast(describeError(error)));
  }, []);
  const isOwner = account.role === 'owner';

  async function remove(values: Record<'password' | 'code', string>): Promise<void> {
    await OWN.read('account delete', { ...values, email: account.email });
    location.assign(href('/'));
  }
  return (
    <>
      <Heading title="Account">
        {account.name && `${account.name}, `}
        {account.email}
      </Heading>
      {site.billing && account.subscription === 'past_due' && (
        <Problem>
          Your latest payment failed. You keep your plan while it is tried again. To keep it after that, update your
          card under Billing.
        </Problem>
      )}
      {account.provider ? (
        <Card title="Plan">
          <p>
            This account uses the {capital(account.plan)} plan of its provider, {account.provider}. The provider's
            people can manage this account too.
          </p>
        </Card>
      ) : (
        <Plans site={site} />
      )}
      {site.billing && isOwner && account.subscription && (
        <Card title="Billing" aside={<Action onClick={() => goToStripe('portal')}>Manage or cancel</Action>}>
          <p>{SUBSCRIPTIONS[account.subscription]}</p>
        </Card>
      )}
      {isOwner && (
        <Card
          title="Delete this account"
          aside={
            <Ask verb="Delete" subject="this account" danger onSubmit={remove}>
              <p>This can't be undone.</p>
              <ConfirmFields person={person} />
            </Ask>
          }
        >
          <p class="muted">
            Its keys stop, its profiles, alerts and webhooks are deleted, its sensors' reports are taken back, and a
            subscription ends at once. Its resolvers get no more changes, and all its people lose their roles in it.
          </p>
        </Card>
      )}
    </>
  );
}
