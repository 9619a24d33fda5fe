import type { VNode } from 'preact';
import { changedIn, type Input, operate, type RowOf, useOperation } from '../../lib/admin.js';
import { capital, count, isLimit, UNLIMITED } from '../../lib/format.js';
import type { AccountPageProps } from '../../lib/page.js';
import { href } from '../../lib/router.js';
import { AudienceBadge, AudienceSelect } from '../../parts/audience.js';
import { Badge, Card, Heading, Time, When } from '../../parts/basics.js';
import { Ask } from '../../parts/dialog.js';
import { Check, Optional, Select } from '../../parts/form.js';
import { Search } from '../../parts/search.js';
import { Table } from '../../parts/table.js';
import { Action, toast } from '../../parts/toasts.js';
import { Invitations, Invite } from './invitations.js';

type Account = RowOf<'accounts list'>;

const SHOWN = 200;
const LIMITS = { per_minute: 'Requests a minute', per_day: 'Requests a day', streams: 'Streams at once' };
type Limit = keyof typeof LIMITS;

export function Accounts(props: AccountPageProps): VNode {
  return (
    <>
      <Heading title="Accounts" aside={<Invite />}>
        Who can sign in, and on what plan. The newest {SHOWN} are shown; search for older ones.
      </Heading>
      <Card>
        <search class="inline">
          <Search label="Search" place={props} />
        </search>
        <When loaded={useOperation('accounts list', { q: props.query.q, limit: SHOWN })}>
          {(accounts) => (
            <Table
              rows={accounts}
              keyOf={({ email }) => email}
              empty="No account matches."
              columns={{
                Account: ({ email }) => <strong>{email}</strong>,
                Plan: ({ plan, subscription, has_own_limits }) => (
                  <>
                    {capital(plan)}
                    {subscription && <small>Stripe: {subscription}</small>}
                    {has_own_limits && <small>own limits</small>}
                  </>
                ),
                Audience: ({ audience }) => <AudienceBadge audience={audience} />,
                'A minute': ({ per_minute }) => count(per_minute),
                'A day': ({ per_day }) => count(per_day),
                Status: ({ suspended, operator }) => (
                  <Badge tone={suspended ? 'bad' : operator ? 'warn' : 'good'}>
                    {suspended ? 'suspended' : operator ? 'operator' : 'active'}
                  </Badge>
                ),
                Joined: ({ created_at }) => <Time at={created_at} />,
                Actions: (account) => (
                  <>
                    <a
                      class="button"
                      href={href('/console/keys', { q: account.email })}
                      aria-label={`Keys of ${account.email}`}
                    >
                      Keys
                    </a>
                    <Change {...account} />
                    {account.email !== props.account.email && <Suspend {...account} />}
                  </>
                ),
              }}
            />
          )}
        </When>
      </Card>
      <Invitations />
    </>
  );
}

function Change(account: Account): VNode {
  const { email, plan, audience, operator, has_own_limits } = account;
  function save(values: Record<'plan' | 'audience' | 'operator' | 'plan_limits' | Limit, string>): Promise<unknown> {
    const input: Input<'accounts set'> = {
      email,
      ...changedIn<Pick<Input<'accounts set'>, 'plan' | 'audience'>>(
        { plan: values.plan, audience: values.audience },
        account,
      ),
    };
    for (const name of Object.keys(LIMITS) as Limit[])
      if (values[name]) input[name] = values[name] === 'unlimited' ? UNLIMITED : Number(values[name]);
    if (values.plan_limits) input.plan_limits = true;
    if (Boolean(values.operator) !== operator) input.operator = !operator;
    return operate('accounts set', input);
  }
  return (
    <Ask verb="Change" subject={email} onSubmit={save}>
      <div class="fields">
        <Select
          label="Plan"
          name="plan"
          value={plan}
          options={{ free: 'Free', pro: 'Pro', enterprise: 'Enterprise' }}
        />
        {!operator && <AudienceSelect label="Audience" value={audience} />}
        {(Object.entries(LIMITS) as [Limit, string][]).map(([name, label]) => (
          <Optional
            key={name}
            label={label}
            name={name}
            pattern="\d+|unlimited"
            placeholder={isLimit(account[name]) ? `${account[name]}` : 'unlimited'}
          />
        ))}
      </div>
      <small>A limit is a number, or "unlimited". Empty ones stay as they are, or become a new plan's.</small>
      {has_own_limits && <Check name="plan_limits">Go back to the plan's own limits</Check>}
      <Check name="operator" defaultChecked={operator}>
        Operator: may see and change everything
      </Check>
    </Ask>
  );
}

function Suspend({ email, suspended }: Account): VNode {
  const set = (stopped: boolean): Promise<unknown> =>
    operate('accounts set', { email, ...(stopped ? { suspend: true } : { resume: true }) });
  async function toggle(): Promise<void> {
    await set(!suspended);
    toast(`${suspended ? 'Resumed' : 'Suspended'} ${email}.`, () => set(suspended));
  }
  const verb = suspended ? 'Resume' : 'Suspend';
  return (
    <Action label={`${verb} ${email}`} onClick={toggle}>
      {verb}
    </Action>
  );
}
