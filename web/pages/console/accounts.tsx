import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Role } from '../../../src/contract/admin/permissions.js';
import type { Output } from '../../lib/admin.js';
import { ADMIN, changedIn, type Input, operate, type RowOf, useOperation } from '../../lib/admin.js';
import { capital, count, isLimit, UNLIMITED } from '../../lib/format.js';
import type { AccountPageProps } from '../../lib/page.js';
import { ROLE_CHOICES } from '../../lib/roles.js';
import { href } from '../../lib/router.js';
import { AudienceBadge, AudienceSelect } from '../../parts/audience.js';
import { Badge, Card, Heading, Time, When } from '../../parts/basics.js';
import { Ask } from '../../parts/dialog.js';
import { Check, Field, Optional, Select } from '../../parts/form.js';
import { Invitations } from '../../parts/invitations.js';
import { Search } from '../../parts/search.js';
import { Table } from '../../parts/table.js';
import { Action, toast } from '../../parts/toasts.js';
import { Invite } from './invitations.js';
import { MadeItems } from './made-items.js';

type Account = RowOf<'accounts list'>;

const SHOWN = 200;
const LIMITS = { per_minute: 'Requests a minute', per_day: 'Requests a day', streams: 'Streams at once' };
type Limit = keyof typeof LIMITS;

type Changed = Output<'accounts set'>;
type RowProps = Account & { onChanged(changed: Changed): void };

export function Accounts(props: AccountPageProps): VNode {
  const [changed, setChanged] = useState<Changed>();
  return (
    <>
      <Heading title="Accounts" aside={<Invite />}>
        Who can sign in, and on what plan. The newest {SHOWN} are shown; search for older ones.
      </Heading>
      {changed && changed.made.length > 0 && (
        <Card title={`What ${changed.email} had made`}>
          <MadeItems items={changed.made} site={props.site} api={ADMIN} />
        </Card>
      )}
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
                Account: ({ email, provider, has_account }) => (
                  <>
                    <strong>{email}</strong>
                    {provider && <small>customer of {provider}</small>}
                    {!has_account && <small>signs in to other accounts only</small>}
                  </>
                ),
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
                    <Change {...account} onChanged={setChanged} />
                    {account.has_account && <AddPerson email={account.email} />}
                    {account.email !== props.account.email && <Suspend {...account} onChanged={setChanged} />}
                  </>
                ),
              }}
            />
          )}
        </When>
      </Card>
      <Invitations api={ADMIN} />
    </>
  );
}

function Change({ onChanged, ...account }: RowProps): VNode {
  const { email, plan, audience, operator, has_own_limits, provider } = account;
  function save(
    values: Record<
      'plan' | 'audience' | 'operator' | 'plan_limits' | 'keep' | 'provider' | 'reset_second_factor' | Limit,
      string
    >,
  ): Promise<unknown> {
    const input: Input<'accounts set'> = {
      email,
      ...changedIn<Pick<Input<'accounts set'>, 'plan' | 'audience'>>(
        { plan: values.plan, audience: values.audience },
        account,
      ),
    };
    for (const name of Object.keys(LIMITS) as Limit[])
      if (values[name]) input[name] = values[name] === 'unlimited' ? UNLIMITED : Number(values[name]);
    if (!operator && values.provider.trim() !== (provider ?? '')) input.provider = values.provider.trim() || 'none';
    if (values.reset_second_factor) input.reset_second_factor = true;
    if (values.plan_limits) input.plan_limits = true;
    if (Boolean(values.operator) !== operator) input.operator = !operator;
    if (values.keep && input.operator === false) input.keep = true;
    return operate('accounts set', input).then(onChanged);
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
      {!operator && (
        <Optional
          label="Provider"
          name="provider"
          type="email"
          defaultValue={provider ?? ''}
          hint="The provider's people get their roles in this account, and this account uses the provider's plan."
        />
      )}
      <Check name="reset_second_factor">Remove this person's second factor, because they are locked out</Check>
      {has_own_limits && <Check name="plan_limits">Go back to the plan's own limits</Check>}
      <Check name="operator" defaultChecked={operator}>
        Operator: may see and change everything
      </Check>
      {operator && <Check name="keep">If they stop being an operator, keep all that they made working</Check>}
    </Ask>
  );
}

function AddPerson({ email }: { email: string }): VNode {
  async function add({ person, role }: Record<'person' | 'role', string>): Promise<void> {
    const added = await operate('members add', { email, person, role: role as Role });
    toast(
      `${added.person} is now ${role} of ${email}.${added.has_password ? '' : ' Invite them, so that they can set a password.'}`,
    );
  }
  return (
    <Ask verb="Add" subject={`a person to ${email}`} words="Add a person" onSubmit={add}>
      <Field label="E-mail address" name="person" type="email" />
      <Select label="Role" name="role" options={ROLE_CHOICES} />
    </Ask>
  );
}

function Suspend({ email, suspended, onChanged }: RowProps): VNode {
  async function suspend({ keep }: Record<'keep', string>): Promise<void> {
    onChanged(await operate('accounts set', { email, suspend: true, keep: Boolean(keep) }));
    toast(`Suspended ${email}.`);
  }
  async function resume(): Promise<void> {
    onChanged(await operate('accounts set', { email, resume: true }));
    toast(`Resumed ${email}.`);
  }
  return suspended ? (
    <Action label={`Resume ${email}`} onClick={resume}>
      Resume
    </Action>
  ) : (
    <Ask verb="Suspend" subject={email} danger onSubmit={suspend}>
      <p>
        The account stops working until you resume it. The keys and invitations that this person made end for good, and
        so do the secrets of the internal profiles and sensors that they made. Their webhooks are turned off.
      </p>
      <Check name="keep">End nothing, so that all works again when the account is resumed</Check>
    </Ask>
  );
}
