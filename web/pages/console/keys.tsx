import type { VNode } from 'preact';
import { operate, type RowOf, useOperation } from '../../lib/admin.js';
import { matches } from '../../lib/format.js';
import type { AccountPageProps } from '../../lib/page.js';
import { Badge, Card, Heading, Time, When } from '../../parts/basics.js';
import { Ask, showSecret } from '../../parts/dialog.js';
import { Field, Optional, Select } from '../../parts/form.js';
import { Search } from '../../parts/search.js';
import { Table } from '../../parts/table.js';

const KINDS = {
  live: 'Live key',
  test: 'Test key, for the sandbox',
  list: 'List token, for one sinkhole',
  admin: "Admin key, for an operator's scripts",
  manage: 'Manage key, which acts as that person',
};
const GRACES = { '24h': 'A day', '0': 'No time at all', '1h': 'An hour', '7d': 'A week' };

async function create({ email, kind, name }: Record<'email' | 'kind' | 'name', string>): Promise<unknown> {
  const { key } = await operate('keys create', {
    email,
    name: name.trim() || undefined,
    ...(kind !== 'live' && { [kind]: true }),
  });
  return showSecret(`A key for ${email}`, key);
}

export function Keys(place: AccountPageProps): VNode {
  const { q } = place.query;
  const creating = (
    <Ask verb="Create" words="Create a key" subject="a key" onSubmit={create}>
      <Field
        label="Account"
        name="email"
        type="email"
        defaultValue={q?.includes('@') ? q : place.account.email}
        hint="A new address gets a new account."
      />
      <Select label="Kind" name="kind" options={KINDS} />
      <Optional label="What it is for" name="name" maxLength={200} />
    </Ask>
  );
  return (
    <>
      <Heading title="Keys" aside={creating}>
        Every account's keys. An admin key can do all that this console can.
      </Heading>
      <Card>
        <search class="inline">
          <Search label="Search" place={place} />
        </search>
        <When loaded={useOperation('keys list', {})}>
          {(keys) => (
            <Table
              rows={keys.filter(({ email, name, hint, kind, id }) =>
                matches(`${email} ${name} ${hint} ${kind} ${id}`, q),
              )}
              keyOf={({ id }) => id}
              empty={q ? 'No key matches.' : 'There are no keys yet.'}
              columns={{
                Key: ({ name, hint }) => (
                  <>
                    <strong>{name}</strong> <code>{hint}</code>
                  </>
                ),
                Owner: ({ email }) => email,
                Kind: ({ kind }) => kind,
                Status: ({ status, expires_at }) => (
                  <>
                    <Badge tone={status === 'active' ? 'good' : undefined}>{status}</Badge>
                    {status === 'active' && expires_at && (
                      <small>
                        ends <Time at={expires_at} />
                      </small>
                    )}
                  </>
                ),
                'Last used': ({ last_used_at }) => <Time at={last_used_at} />,
                Actions: (key) => key.status === 'active' && <Changes {...key} />,
              }}
            />
          )}
        </When>
      </Card>
    </>
  );
}

function Changes({ id, email, name, hint, expires_at }: RowOf<'keys list'>): VNode {
  const rotate = async ({ grace }: Record<'grace', string>): Promise<unknown> =>
    showSecret(`A new key for ${email}`, (await operate('keys rotate', { id, grace })).key);
  return (
    <>
      {!expires_at && (
        <Ask verb="Rotate" subject={name || hint} onSubmit={rotate}>
          <Select label="The old key still works for" name="grace" options={GRACES} value="24h" />
        </Ask>
      )}
      <Ask
        verb="Rename"
        subject={name || hint}
        onSubmit={(values: Record<'name', string>) => operate('keys rename', { id, ...values })}
      >
        <Optional label="What it is for" name="name" defaultValue={name} maxLength={200} />
      </Ask>
      <Ask verb="Revoke" subject={name || hint} danger onSubmit={() => operate('keys revoke', { id })}>
        <p>It stops at once. This is final.</p>
      </Ask>
    </>
  );
}
