import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { AccountRecord, DayUsage, Issued, KeyRecord } from '../../src/contract/dashboard/records.js';
import { change } from '../lib/api.js';
import { capital, count, isLimit } from '../lib/format.js';
import { useLoad } from '../lib/load.js';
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

type Kind = KeyRecord['kind'];

const NOUNS: Record<Kind, string> = { live: 'live key', test: 'test key', list: 'list token', admin: 'admin key' };
const KINDS = {
  live: 'Live key: real threats',
  test: 'Test key: made-up threats',
  list: 'List token: one sinkhole',
};

export function Developers({ site, account }: AccountPageProps): VNode {
  const loaded = useLoad('GET /app/keys', {}, 5000);
  const [secret, setSecret] = useState('');
  const url = serviceUrl(site);
  const unverified = mustVerify({ site, account });

  function reveal(kind: Kind, issued: Issued): unknown {
    setSecret(issued.secret);
    const line =
      kind === 'list'
        ? `curl "${url}/blocklist.txt?token=${issued.secret}"`
        : `curl -H "Authorization: Bearer ${issued.secret}" ${url}/v1/threats/recent`;
    return showSecret(`Your new ${NOUNS[kind]}`, issued.secret, { words: 'Try it:', line });
  }
  async function create(values: Record<'kind' | 'name', string>): Promise<void> {
    const kind = values.kind as keyof typeof KINDS;
    reveal(kind, await change('POST /app/keys/create', { kind, name: values.name }));
  }

  return (
    <>
      <Heading title="Developers" aside={<a href="docs">API reference</a>}>
        Live keys read real threats on your plan. Test keys open every endpoint, on made-up threats.
      </Heading>
      {unverified && <Unverified email={account.email} />}
      <p>
        To block threats on your network you need no key. <a href={href('/profiles')}>Set up your resolver</a>
      </p>
      <Card title="Keys">
        {!unverified && (
          <Form inline submit="Create key" onSubmit={create}>
            <Field label="Name" name="name" required={false} placeholder="What it is for" maxLength={200} />
            <Select label="Kind" name="kind" options={KINDS} />
          </Form>
        )}
        <When loaded={loaded}>{({ keys }) => <Keys keys={keys} reveal={reveal} />}</When>
      </Card>
      <TryIt url={url} secret={secret} onSecret={setSecret} />
      <Follow url={url} />
      {loaded.data && <Usage usage={loaded.data.usage} account={account} />}
    </>
  );
}

function Keys({ keys, reveal }: { keys: KeyRecord[]; reveal(kind: Kind, issued: Issued): unknown }): VNode {
  const actions = ({ id, name, hint, kind }: KeyRecord): VNode => (
    <>
      <Ask<'name'>
        verb="Rename"
        subject={name || hint}
        onSubmit={(values) => change('POST /app/keys/rename', { id, ...values })}
      >
        <Field label="Name" name="name" defaultValue={name} required={false} maxLength={200} />
      </Ask>
      <Ask<'grace'>
        verb="Rotate"
        subject={name || hint}
        onSubmit={async ({ grace }) =>
          reveal(kind, await change('POST /app/keys/rotate', { id, grace_hours: Number.parseInt(grace, 10) }))
        }
      >
        <p>You get a new secret in its place.</p>
        <GraceSelect label="The old one stops" />
      </Ask>
      <Ask verb="Revoke" subject={name || hint} danger onSubmit={() => change('POST /app/keys/revoke', { id })}>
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

function Usage({ usage, account }: { usage: DayUsage[]; account: AccountRecord }): VNode {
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
