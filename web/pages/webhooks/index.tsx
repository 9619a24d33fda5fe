import type { VNode } from 'preact';
import { changedIn, operationsOf } from '../../lib/admin.js';
import { capital } from '../../lib/format.js';
import type { AccountPageProps } from '../../lib/page.js';
import { go, href } from '../../lib/router.js';
import { Card, Heading, Time, When } from '../../parts/basics.js';
import { Ask, showSecret } from '../../parts/dialog.js';
import { Field, Optional } from '../../parts/form.js';
import { Table } from '../../parts/table.js';
import { mustVerify, Unverified } from '../../parts/unverified.js';
import { describeSettings, Status, settingsIn, titleOf, type Webhook, WebhookFields } from './fields.js';
import { WebhookPage } from './webhook.js';

export function Webhooks(props: AccountPageProps): VNode {
  const { id } = props.query;
  return id ? <WebhookPage key={id} id={id} account={props.account} /> : <List {...props} />;
}

function List({ site, account }: AccountPageProps): VNode {
  const api = operationsOf(account);
  const unverified = mustVerify(site);
  async function add(values: Record<string, string>): Promise<unknown> {
    const { url, email } = values;
    const { id, secret } = await api.operate('webhooks add', {
      ...changedIn<{ url: string; email?: string }>({ url, email }),
      ...settingsIn(values),
    });
    go(href('/webhooks', { id }));
    return showSecret("Your webhook's signing secret", secret);
  }
  const adder = !unverified && (
    <Ask verb="Add" subject="a webhook" words="Add a webhook" onSubmit={add}>
      <Field
        label="URL"
        name="url"
        type="url"
        placeholder="https://hooks.example.org/reefbell"
        maxLength={2000}
        hint={account.operator ? 'Only your own may be a private address.' : 'It must be a public address.'}
      />
      {account.operator && (
        <Optional
          label="Customer's e-mail"
          name="email"
          type="email"
          hint="With none it is yours, and gets every account's alerts."
        />
      )}
      <WebhookFields events={['alert']} name="" />
    </Ask>
  );
  return (
    <>
      <Heading title="Webhooks" aside={adder}>
        Send alerts and changes of the list to your chat or your own program. Deliveries come in order, are retried, and
        are signed as Standard Webhooks describes.
      </Heading>
      {unverified && <Unverified site={site} />}
      <Card>
        <When loaded={api.useOperation('webhooks list', {}, 5000)}>
          {(webhooks) => (
            <Table
              rows={webhooks}
              keyOf={({ id }) => id}
              empty="There is no webhook yet."
              columns={{
                Endpoint: (webhook) => (
                  <>
                    <a href={href('/webhooks', { id: webhook.id })}>{titleOf(webhook)}</a>
                    <small>{webhook.id}</small>
                  </>
                ),
                ...(webhooks.some(({ email }) => email !== account.email) && {
                  Owner: ({ email }: Webhook) => email ?? 'operator',
                }),
                Sends: (webhook) => capital(describeSettings(webhook)),
                Status: (webhook) => (
                  <>
                    <Status {...webhook} />
                    <small>{webhook.disabled_reason ?? webhook.warning ?? webhook.last_error}</small>
                  </>
                ),
                Added: ({ created_at }) => <Time at={created_at} />,
              }}
            />
          )}
        </When>
      </Card>
    </>
  );
}
