import type { VNode } from 'preact';
import type { AccountRecord } from '../../../src/contract/dashboard/records.js';
import { type Operations, type Output, operationsOf } from '../../lib/admin.js';
import { count, exactTime } from '../../lib/format.js';
import { go, href } from '../../lib/router.js';
import { Badge, Card, Heading, Time, When } from '../../parts/basics.js';
import { Ask, showSecret } from '../../parts/dialog.js';
import { GraceSelect } from '../../parts/form.js';
import { Table } from '../../parts/table.js';
import { Action, toast } from '../../parts/toasts.js';
import { describeSettings, EVENTS, Status, settingsIn, titleOf, WebhookFields } from './fields.js';

type Delivery = Output<'webhooks test'>;

interface Props {
  webhook: Output<'webhooks show'>;
  api: Operations;
}

function answerOf({ status, error }: Delivery): string {
  return error ?? `HTTP ${status}`;
}

export function WebhookPage({ id, account }: { id: string; account: AccountRecord }): VNode {
  const api = operationsOf(account);
  const loaded = api.useOperation('webhooks show', { id }, 3000);
  return (
    <>
      {!loaded.data && <Heading title="Webhook" aside={<a href={href('/webhooks')}>All webhooks</a>} />}
      <When loaded={loaded}>
        {(webhook) => (
          <>
            <Heading title={titleOf(webhook)} aside={<Changes webhook={webhook} api={api} />}>
              <Status {...webhook} /> It gets {describeSettings(webhook)}.
              {webhook.email && webhook.email !== account.email && ` It belongs to ${webhook.email}.`} The rest of its
              URL is not shown, since that may be a secret.
            </Heading>
            <Notices webhook={webhook} />
            <Deliveries webhook={webhook} api={api} />
          </>
        )}
      </When>
    </>
  );
}

function Changes({ webhook, api }: Props): VNode {
  const { id, url, enabled } = webhook;
  const turn = (on: boolean): Promise<unknown> => api.operate('webhooks set', { id, enabled: on });
  async function toggle(): Promise<void> {
    await turn(!enabled);
    toast(enabled ? 'Turned off.' : 'Turned on. It goes on from where it stopped.', () => turn(enabled));
  }
  const save = (values: Record<string, string>): Promise<unknown> =>
    api.operate('webhooks set', { id, ...settingsIn(values, webhook) });
  const rotate = async ({ grace }: Record<'grace', string>): Promise<unknown> =>
    showSecret("Your webhook's new signing secret", (await api.operate('webhooks rotate', { id, grace })).secret);
  async function remove(): Promise<void> {
    await api.operate('webhooks remove', { id });
    go(href('/webhooks'));
    toast(`Removed the webhook to ${url}.`);
  }
  return (
    <div class="buttons">
      <Action primary={!enabled} onClick={toggle}>
        {enabled ? 'Turn off' : 'Turn on'}
      </Action>
      <Ask verb="Change" subject="this webhook" onSubmit={save}>
        <WebhookFields {...webhook} />
      </Ask>
      <Ask verb="Rotate" subject="the secret" words="Rotate the secret" onSubmit={rotate}>
        <p>It gets a new secret. Deliveries are signed with both until the old one stops.</p>
        <GraceSelect label="The old one stops" />
      </Ask>
      <Ask verb="Remove" subject="this webhook" danger onSubmit={remove}>
        <p>Nothing more is sent to {url}, not even what waits for a retry. This is final.</p>
      </Ask>
    </div>
  );
}

function Notices({ webhook }: Pick<Props, 'webhook'>): VNode {
  const { enabled, disabled_reason, failing_since, next_attempt_at, warning, old_secret_until } = webhook;
  return (
    <>
      {!enabled && (
        <p class="notice bad">
          <strong>It is off.</strong> {disabled_reason} Turn it on to go on from where it stopped.
        </p>
      )}
      {enabled && failing_since && (
        <p class="notice warn">
          Deliveries have failed since {exactTime(failing_since)}.
          {next_attempt_at && ` The next try is at ${exactTime(next_attempt_at)}.`}
        </p>
      )}
      {warning && <p class="notice warn">{warning}</p>}
      {old_secret_until && <p class="muted">The old secret signs too, until {exactTime(old_secret_until)}.</p>}
    </>
  );
}

function Deliveries({ webhook: { id, deliveries }, api }: Props): VNode {
  async function sendTest(): Promise<void> {
    const delivery = await api.operate('webhooks test', { id });
    if (!delivery.delivered) throw new Error(`The test failed. ${answerOf(delivery)}`);
    toast('The test was delivered.');
  }
  return (
    <Card title="Recent deliveries" aside={<Action onClick={sendTest}>Send a test</Action>}>
      <Table
        // Rows are keyed by position, because a retry has the same id as the first attempt.
        rows={deliveries.map((delivery, index) => ({ ...delivery, index }))}
        keyOf={({ index }) => index}
        empty="Nothing has been sent yet."
        columns={{
          Event: ({ type }) => <strong>{type === 'test' ? 'Test' : EVENTS[type]}</strong>,
          Status: ({ delivered }) => (
            <Badge tone={delivered ? 'good' : 'bad'}>{delivered ? 'delivered' : 'failed'}</Badge>
          ),
          Answer: answerOf,
          Took: ({ duration_ms }) => `${count(duration_ms)}\u00a0ms`,
          When: ({ time }) => <Time at={time} />,
          Id: (delivery) => <span class="name">{delivery.id}</span>,
        }}
      />
    </Card>
  );
}
