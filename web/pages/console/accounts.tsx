import type { VNode } from 'preact';
import type { AccountRecord } from '../../../src/contract/dashboard/records.js';
import { change } from '../../lib/api.js';
import { capital, count } from '../../lib/format.js';
import { useLoad } from '../../lib/load.js';
import { type AccountPageProps, serviceUrl } from '../../lib/page.js';
import { Badge, Card, Heading, Time, When } from '../../parts/basics.js';
import { Ask, showSecret } from '../../parts/dialog.js';
import { Field, Select } from '../../parts/form.js';
import { Search } from '../../parts/search.js';
import { Table } from '../../parts/table.js';
import { Action } from '../../parts/toasts.js';

export function Accounts(props: AccountPageProps): VNode {
  async function invite({ email }: Record<'email', string>): Promise<unknown> {
    const { token } = await change('POST /app/console/accounts/invite', { email });
    return showSecret(`A link for ${email}`, `${serviceUrl(props.site)}/invite#${token}`);
  }
  const inviting = (
    <Ask verb="Invite" subject="someone" onSubmit={invite}>
      <p>You get a one-time link to pass on. It makes the account, or resets its password.</p>
      <Field label="E-mail address" name="email" type="email" />
    </Ask>
  );
  return (
    <>
      <Heading title="Accounts" aside={inviting}>
        Who can sign in, and on what plan. The newest 200 are shown; search for older ones.
      </Heading>
      <Card>
        <search class="inline">
          <Search label="Search" place={props} />
        </search>
        <When loaded={useLoad('GET /app/console/accounts', { q: props.query.q })}>
          {(accounts) => (
            <Table
              rows={accounts}
              keyOf={({ email }) => email}
              empty="No account matches."
              columns={{
                Account: ({ email }) => <strong>{email}</strong>,
                Plan: ({ plan, subscription }) => `${capital(plan)}${subscription ? ` (Stripe: ${subscription})` : ''}`,
                'Requests a minute': ({ per_minute }) => count(per_minute),
                'Requests a day': ({ per_day }) => count(per_day),
                Status: ({ suspended, operator }) => (
                  <Badge tone={suspended ? 'bad' : operator ? 'warn' : 'good'}>
                    {suspended ? 'suspended' : operator ? 'operator' : 'active'}
                  </Badge>
                ),
                Joined: ({ created_at }) => <Time at={created_at} />,
                Actions: (account) => <Changes {...account} isOwn={account.email === props.account.email} />,
              }}
            />
          )}
        </When>
      </Card>
    </>
  );
}

function Changes({ email, plan, suspended, isOwn }: AccountRecord & { isOwn: boolean }): VNode {
  const limit = (text: string): number | undefined => (text ? Number(text) : undefined);
  const save = (values: Record<'plan' | 'minute' | 'day', string>): Promise<unknown> =>
    change('POST /app/console/accounts/set', {
      email,
      plan: values.plan as typeof plan,
      per_minute: limit(values.minute),
      per_day: limit(values.day),
    });
  const verb = suspended ? 'Resume' : 'Suspend';
  return (
    <>
      <Ask verb="Change" subject={`the plan of ${email}`} onSubmit={save}>
        <Select
          label="Plan"
          name="plan"
          value={plan}
          options={{ free: 'Free', pro: 'Pro', enterprise: 'Enterprise' }}
        />
        <Field label="Requests a minute" name="minute" type="number" min={1} required={false} />
        <Field
          label="Requests a day"
          name="day"
          type="number"
          min={1}
          required={false}
          hint="Empty limits stay as they are, or become a new plan's."
        />
      </Ask>
      {!isOwn && (
        <Action
          label={`${verb} ${email}`}
          onClick={() => change('POST /app/console/accounts/set', { email, suspended: !suspended })}
        >
          {verb}
        </Action>
      )}
    </>
  );
}
