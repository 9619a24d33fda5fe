import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Output } from '../../lib/admin.js';
import { OWN } from '../../lib/admin.js';
import { capital } from '../../lib/format.js';
import type { AccountPageProps } from '../../lib/page.js';
import { titleOfAccount } from '../../lib/roles.js';
import { href } from '../../lib/router.js';
import { Badge, Card, Heading, Time, When } from '../../parts/basics.js';
import { Ask, showSecret } from '../../parts/dialog.js';
import { Check, Field } from '../../parts/form.js';
import { Invitations } from '../../parts/invitations.js';
import { Table } from '../../parts/table.js';
import { Action } from '../../parts/toasts.js';
import { mustVerify, Unverified } from '../../parts/unverified.js';
import { MadeItems } from '../console/made-items.js';
import type { RoleFieldsProps } from './fields.js';
import { membershipIn, RoleFields } from './fields.js';

type Departed = Pick<Output<'members remove'>, 'person' | 'made'>;

export function Team({ site, account, person }: AccountPageProps): VNode {
  const { email } = account;
  const [departed, setDeparted] = useState<Departed>();
  const customers = (OWN.useOperation('customers list', { email }).data ?? []).filter(({ id }) => id !== account.id);

  async function invite(values: Record<string, string>): Promise<unknown> {
    const made = await OWN.operate('members invite', { email, person: values.person ?? '', ...membershipIn(values) });
    return showSecret(`Send this link to ${made.person}. It works once, within 7 days`, made.link);
  }

  const inviter = (
    <Ask verb="Invite" subject="a person" words="Invite a person" onSubmit={invite}>
      <Field label="E-mail address" name="person" type="email" />
      <RoleFields account={account} customers={customers} />
    </Ask>
  );

  return (
    <>
      <Heading title="People" aside={inviter}>
        Who can work in {titleOfAccount(account)}
        {customers.length > 0 && " and in its customers' accounts"}.
        {account.provider && ` The people of its provider, ${account.provider}, have their roles here too.`}
      </Heading>
      {mustVerify(site) && <Unverified site={site} />}
      {departed && departed.made.length > 0 && (
        <Card title={`What ${departed.person} had made`}>
          <MadeItems items={departed.made} site={site} api={OWN} />
        </Card>
      )}
      <Card>
        <When loaded={OWN.useOperation('members list', { email }, 10_000)}>
          {(members) => (
            <Table
              rows={members}
              keyOf={(member) => member.person}
              empty="This account has no people of its own."
              columns={{
                Person: (member) => <strong>{member.person}</strong>,
                Role: ({ role, only }) => (
                  <>
                    {capital(role)}
                    {only && <small>only in {only.join(', ') || 'accounts that no longer exist'}</small>}
                  </>
                ),
                'Second factor': ({ has_second_factor: has }) => (
                  <Badge tone={has ? 'good' : 'warn'}>{has ? 'on' : 'off'}</Badge>
                ),
                Joined: ({ joined_at }) => <Time at={joined_at} />,
                Actions: (member) => (
                  <Changes account={account} customers={customers} member={member} onChanged={setDeparted} />
                ),
              }}
            />
          )}
        </When>
      </Card>
      <Invitations api={OWN} email={email} />
      <Requirement account={account} person={person} />
    </>
  );
}

function Changes({ onChanged, ...fields }: Required<RoleFieldsProps> & { onChanged(departed: Departed): void }): VNode {
  const { email, person } = fields.member;
  const save = async (values: Record<string, string>): Promise<void> =>
    onChanged(await OWN.operate('members set', { email, person, ...membershipIn(values), keep: Boolean(values.keep) }));
  const remove = async ({ keep }: Record<'keep', string>): Promise<void> =>
    onChanged(await OWN.operate('members remove', { email, person, keep: Boolean(keep) }));
  return (
    <>
      <Ask verb="Change" subject={person} onSubmit={save}>
        <RoleFields {...fields} />
        <Check name="keep">If this lowers their role, keep the keys and webhooks that they made working</Check>
      </Ask>
      <Ask verb="Remove" subject={person} danger onSubmit={remove}>
        <p>
          They are signed out at once. The keys, webhooks and invitations that they made end. You will see each item, so
          that you can rotate the others.
        </p>
        <Check name="keep">Keep everything that they made working</Check>
      </Ask>
    </>
  );
}

function Requirement({ account, person }: Pick<AccountPageProps, 'account' | 'person'>): VNode {
  const { email, requires_second_factor: requires } = account;
  const toggle = (): Promise<unknown> => OWN.operate('accounts settings', { email, require_second_factor: !requires });
  const button = person.has_second_factor ? (
    <Action onClick={toggle}>{requires ? 'Stop requiring it' : 'Require it'}</Action>
  ) : (
    <a class="button" href={href('/security')}>
      Set up your own first
    </a>
  );
  return (
    <Card title="Second factor" aside={button}>
      <p>
        {requires
          ? 'This account requires a second factor. A person who has none can sign in, but can do nothing here until they set one up.'
          : 'A password alone is enough to work in this account.'}
      </p>
    </Card>
  );
}
