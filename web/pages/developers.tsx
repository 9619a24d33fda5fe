import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { AccountRecord } from '../../src/contract/dashboard/records.js';
import type { RowOf } from '../lib/admin.js';
import { OWN } from '../lib/admin.js';
import { capital, count, isLimit } from '../lib/format.js';
import { type AccountPageProps, serviceUrl } from '../lib/page.js';
import { href } from '../lib/router.js';
import { Badge, Card, Heading, Time, When } from '../parts/basics.js';
import { Chart } from '../parts/chart.js';
import { Ask, showSecret } from '../parts/dialog.js';
import { Follow } from '../parts/follow.js';
import { Field, Form, GraceSelect, Select } from '../parts/form.js';
import { Table } from '../parts/table.js';
import { TryIt } from '../parts/try-it.js';
import { mustVerify, Unverified } from '../parts/unverified.js';

type KeyRecord = RowOf<'keys list'>;

type Kind = KeyRecord['kind'];

const NOUNS: Record<Kind, string> = {
  live: 'live key',
  test: 'test key',
  list: 'list token',
  admin: 'admin key',
  manage: 'manage key',
};
const KINDS = {
  live: 'Live key: real threats',
  test: 'Test key: made-up threats',
  list: 'List token: one sinkhole',
  manage: 'Manage key: acts as you',
};

export function Developers({ site, account }: AccountPageProps): VNode {
  const loaded = OWN.useOperation('keys list', { email: account.email }, 5000);
  const isOwner = account.role === 'owner';
  const [secret, setSecret] = useState('');
  const url = serviceUrl(site);
  const unverified = mustVerify(site);

  function reveal(kind: Kind, key: string): unknown {
    if (kind !== 'manage') setSecret(key);
    const line =
      kind === 'list'
        ? `curl "${url}/blocklist.txt?token=${key}"`
        : `curl -H "Authorization: Bearer ${key}" ${url}/v1/${kind === 'manage' ? 'account/profiles' : 'threats/recent'}`;
    return showSecret(`Your new ${NOUNS[kind]}`, key, { words: 'Try it:', line });
  }

  async function create({ kind, name }: Record<'kind' | 'name', string>): Promise<void> {
    const made = await OWN.operate('keys create', {
      name: name.trim() || undefined,
      ...(kind !== 'live' && { [kind]: true }),
    });
    reveal(made.kind, made.key);
  }

  return (
    <>
      <Heading title="Developers" aside={<a href="docs">API reference</a>}>
        Live keys read real threats on your plan. Test keys open every endpoint, on made-up threats. A manage key does
        all that you can do in this dashboard.
      </Heading>
      {unverified && <Unverified site={site} />}
      <p>
        To block threats on your network you need no key. <a href={href('/profiles')}>Set up your resolver</a>
      </p>
      <Card title="Keys">
        {!unverified && (
          <Form inline submit="Create key" onSubmit={create}>
            <Field label="Name" name="name" required={false} placeholder="What it is for" maxLength={200} />
            <Select label="Kind" name="kind" options={isOwner ? KINDS : { manage: KINDS.manage }} />
          </Form>
        )}
        <When loaded={loaded}>{(keys) => <Keys keys={keys.toReversed()} reveal={reveal} />}</When>
      </Card>
      <TryIt url={url} secret={secret} onSecret={setSecret} />
      <Follow url={url} />
      {isOwner && <Usage account={account} />}
    </>
  );
}

function Keys({ keys, reveal }: { keys: KeyRecord[]; reveal(kind: Kind, key: string): unknown }): VNode {
  const actions = ({ id, name, hint, kind }: KeyRecord): VNode => (
    <>
      <Ask<'name'>
        verb="Rename"
        subject={name || hint}
        onSubmit={(values) => OWN.operate('keys rename', { id, ...values })}
      >
        <Field label="Name" name="name" defaultValue={name} required={false} maxLength={200} />
      </Ask>
      <Ask<'grace'>
        verb="Rotate"
        subject={name || hint}
        onSubmit={async ({ grace }) => reveal(kind, (await OWN.operate('keys rotate', { id, grace })).key)}
      >
        <p>You get a new secret in its place.</p>
        <GraceSelect label="The old one stops" />
      </Ask>
      <Ask verb="Revoke" subject={name || hint} danger onSubmit={() => OWN.operate('keys revoke', { id })}>
        <p>It stops within 2 seconds, and so do its streams. This is final.</p>
      </Ask>
    </>
  );
  return (
    <Table
      rows={keys.toSorted((a, b) => Number(b.status === 'active') - Number(a.status === 'active'))}
      keyOf={({ id }) => id}
      empty="You have no keys yet."
      columns={{
        Name: ({ name, kind }) => <strong>{name || capital(NOUNS[kind])}</strong>,
        Key: ({ hint }) => <code>{hint}</code>,
        Status: ({ status, expires_at }) =>
          status === 'active' && expires_at ? (
            <Badge tone="warn">
              stops <Time at={expires_at} />
            </Badge>
          ) : (
            <Badge tone={status === 'active' ? 'good' : undefined}>{status}</Badge>
          ),
        Made: ({ created_at }) => <Time at={created_at} />,
        'Last used': ({ last_used_at }) => <Time at={last_used_at} />,
        Actions: (key) => key.status === 'active' && actions(key),
      }}
    />
  );
}

function limitsOf({ per_day, per_minute }: AccountRecord): string {
  const limits = [
    isLimit(per_day) && `${count(per_day)} a day`,
    isLimit(per_minute) && `${count(per_minute)} a minute`,
  ].filter(Boolean);
  return limits.length > 0 ? `You may make ${limits.join(' and ')}.` : 'You have no limits.';
}

function Usage({ account }: { account: AccountRecord }): VNode | null {
  const { data: usage } = OWN.useOperation('accounts usage', {}, 5000);
  if (!usage) return null;
  const day = new Intl.DateTimeFormat('en', { month: 'short', day: 'numeric', timeZone: 'UTC' });
  const bars = usage.map(({ start, ...values }) => ({ label: day.format(new Date(start)), values }));
  return (
    <Card title="Usage" aside={<a href={href('/account')}>{capital(account.plan)} plan</a>}>
      <p>
        Live requests today (UTC): <strong>{count(usage.at(-1)?.live ?? 0)}</strong>. {limitsOf(account)} Test keys have
        a quota of their own.
      </p>
      <Chart label="Requests a day" series={['live', 'test']} bars={bars} limit={account.per_day ?? undefined} />
    </Card>
  );
}
