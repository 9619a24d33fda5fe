import type { VNode } from 'preact';
import type { RowOf } from '../lib/admin.js';
import { OWN } from '../lib/admin.js';
import { counted, matches } from '../lib/format.js';
import { openAccount } from '../lib/open-account.js';
import type { AccountPageProps } from '../lib/page.js';
import { titleOfAccount } from '../lib/roles.js';
import { go } from '../lib/router.js';
import { Badge, Card, Heading, When } from '../parts/basics.js';
import { Ask } from '../parts/dialog.js';
import { Field, Form, Select } from '../parts/form.js';
import { profileHref } from '../parts/profile-table.js';
import { Search } from '../parts/search.js';
import { Table } from '../parts/table.js';
import { Action, toast } from '../parts/toasts.js';
import { mustVerify, Unverified } from '../parts/unverified.js';

type Customer = RowOf<'customers list'>;

export function Customers(props: AccountPageProps): VNode {
  const { site, account, query } = props;
  const { email } = account;
  const isOwner = account.role === 'owner';
  const loaded = OWN.useOperation('customers list', { email }, 10_000);
  return (
    <>
      <Heading title="Customers">
        Each customer has an account of its own, on your plan, and your people have their roles there. Customers that
        need attention come first.
      </Heading>
      {mustVerify(site) && <Unverified site={site} />}
      {isOwner && !mustVerify(site) && <NewCustomer email={email} />}
      <Card>
        <search class="inline">
          <Search label="Search" place={props} />
        </search>
        <When loaded={loaded}>
          {(customers) => (
            <Table
              rows={customers.filter((customer) => matches(`${customer.name} ${customer.email}`, query.q))}
              keyOf={({ id }) => id}
              empty={query.q ? 'No customer matches.' : 'You have no customers yet.'}
              columns={{
                Customer: (customer) => (
                  <>
                    <strong>{titleOfAccount(customer)}</strong>
                    {customer.name && <small>{customer.email}</small>}
                  </>
                ),
                State: (customer) => <State {...customer} />,
                Profiles: ({ profiles }) => (
                  <div class="buttons">
                    {profiles.map((profile) => (
                      <a key={profile.id} href={profileHref(profile)}>
                        {profile.name}
                      </a>
                    ))}
                  </div>
                ),
                Actions: (customer) => (
                  <>
                    <Action
                      label={`Open ${titleOfAccount(customer)}`}
                      onClick={() => openAccount(customer.id, '/alerts')}
                    >
                      Open
                    </Action>
                    {isOwner && <RemoveCustomer {...customer} />}
                  </>
                ),
              }}
            />
          )}
        </When>
      </Card>
    </>
  );
}

function NewCustomer({ email }: { email: string }): VNode {
  const profiles = OWN.useOperation('profiles list', { email }).data ?? [];
  const parents = { ...Object.fromEntries(profiles.map(({ id, name }) => [id, name])), '': 'None' };

  async function add({ name, customer, parent }: Record<'name' | 'customer' | 'parent', string>): Promise<void> {
    const { profile } = await OWN.operate('customers add', { email, name, customer, parent: parent || undefined });
    go(profileHref(profile));
    toast(`Added the customer ${profile.name}.`);
  }

  return (
    <Card>
      <Form inline submit="Add a customer" onSubmit={add}>
        <Field label="Customer's name" name="name" placeholder="Harbour Dental" maxLength={200} />
        <Field label="Customer's e-mail" name="customer" type="email" placeholder="it@harbour.example" />
        <Select key={profiles.length} label="Parent profile" name="parent" options={parents} value="" />
      </Form>
    </Card>
  );
}

function State(customer: Customer): VNode {
  const { urgent_alerts: urgent, open_alerts: open, silent_sensors: silent, resolvers_behind: behind } = customer;
  const { allow_requests: requests, pending_sensors: pending } = customer;
  const concerns: [number, string, 'bad' | 'warn' | undefined][] = [
    [urgent, counted(urgent, 'urgent alert'), 'bad'],
    [silent, `${counted(silent, 'sensor')} silent`, 'bad'],
    [behind, `${counted(behind, 'resolver')} behind`, 'warn'],
    [open - urgent, counted(open - urgent, urgent > 0 ? 'other alert' : 'open alert'), 'warn'],
    [requests, counted(requests, 'allow request'), 'warn'],
    [pending, `${counted(pending, 'sensor')} to be approved`, undefined],
  ];
  return (
    <div class="buttons">
      {!customer.needs_attention &&
        (customer.is_set_up ? <Badge tone="good">fine</Badge> : <Badge>not set up yet</Badge>)}
      {concerns.map(
        ([amount, words, tone]) =>
          amount > 0 && (
            <Badge key={words} tone={tone}>
              {words}
            </Badge>
          ),
      )}
    </div>
  );
}

function RemoveCustomer(customer: Customer): VNode {
  const title = titleOfAccount(customer);

  async function remove(): Promise<void> {
    const { deleted } = await OWN.operate('customers remove', { customer: customer.email });
    toast(deleted ? `Deleted ${title}.` : `${title} goes on with its own owner, on the Free plan.`);
  }

  return (
    <Ask verb="Remove" subject={title} danger onSubmit={remove}>
      <p>
        The customer's account is deleted for good, with its profiles, sensors and alerts. Devices that use this service
        as their resolver get no more answers.
      </p>
      <p>
        If the customer has an owner of its own, nothing is deleted. The account goes on without you on the Free plan,
        for which you may need to ask the operator.
      </p>
    </Ask>
  );
}
