import type { VNode } from 'preact';
import { OWN } from '../../lib/admin.js';
import { capital } from '../../lib/format.js';
import { openAccount } from '../../lib/open-account.js';
import type { PersonPageProps } from '../../lib/page.js';
import { titleOfAccount } from '../../lib/roles.js';
import { href } from '../../lib/router.js';
import { Card, Heading } from '../../parts/basics.js';
import { ConfirmFields } from '../../parts/confirm-fields.js';
import { Ask } from '../../parts/dialog.js';
import { Field, Form, NewPassword } from '../../parts/form.js';
import { Table } from '../../parts/table.js';
import { Action, toast } from '../../parts/toasts.js';
import { mustVerify, Unverified } from '../../parts/unverified.js';
import { SecondFactor } from './second-factor.js';

async function changePassword(values: Record<'current' | 'password', string>): Promise<void> {
  await OWN.operate('password change', values);
  toast('Your password is changed, and other browsers are signed out.');
}

async function deletePerson(values: Record<'password' | 'code', string>): Promise<void> {
  await OWN.read('sign-in delete', values);
  location.assign(href('/'));
}

/**
 * A person's own settings. A person who has no role that they can use gets this page in place of every account's page.
 */
export function Security({ site, person }: PersonPageProps): VNode {
  const locked = person.accounts.filter((account) => account.locked).map(titleOfAccount);
  return (
    <>
      <Heading title="Your sign-in">{person.email}</Heading>
      {locked.length > 0 && (
        <p class="notice warn">Set up a second factor below. You need one to work in {locked.join(' and ')}.</p>
      )}
      {mustVerify(site) && <Unverified site={site} />}
      <SecondFactor person={person} />
      <Card title="Password">
        <Form clears submit="Change password" onSubmit={changePassword}>
          <Field label="Current password" name="current" type="password" autocomplete="current-password" />
          <NewPassword label="New password" />
        </Form>
      </Card>
      <Memberships site={site} person={person} />
      <Card
        title="Delete your sign-in"
        aside={
          <Ask verb="Delete" subject="your sign-in" danger onSubmit={deletePerson}>
            <p>This can't be undone.</p>
            <ConfirmFields person={person} />
          </Ask>
        }
      >
        <p class="muted">
          You leave every account, and the keys and webhooks that you made stop. If nobody else belongs to the account
          at your own address, that account is deleted too.
        </p>
      </Card>
    </>
  );
}

function Memberships({ site, person }: Pick<PersonPageProps, 'site' | 'person'>): VNode {
  const open = async (): Promise<void> => openAccount((await OWN.operate('account open', {})).id, '/profiles');
  return (
    <Card
      title="Your accounts"
      aside={!person.has_account && !site.private && <Action onClick={open}>Make a Free account of your own</Action>}
    >
      <Table
        rows={person.accounts}
        keyOf={({ id }) => id}
        empty="You have no role in any account. Ask an account's owner for an invitation."
        columns={{
          Account: (account) => <strong>{titleOfAccount(account)}</strong>,
          Role: ({ role }) => capital(role),
          Actions: (account) =>
            account.through !== person.email && (
              <Ask
                verb="Leave"
                subject={account.through}
                danger
                onSubmit={() => OWN.operate('account leave', { email: account.through })}
              >
                <p>
                  You are signed out, and your manage keys stop. So do the keys and webhooks that you made in this
                  account.
                </p>
              </Ask>
            ),
        }}
      />
    </Card>
  );
}
