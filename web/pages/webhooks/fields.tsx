import type { VNode } from 'preact';
import type { RowOf } from '../../lib/admin.js';
import { Badge } from '../../parts/basics.js';
import { Check, Optional, Select } from '../../parts/form.js';

export type Webhook = RowOf<'webhooks list'>;
type Settings = Pick<Webhook, 'events' | 'name'> & { style?: Webhook['style'] };
type WebhookEvent = Webhook['events'][number];

export const EVENTS: Record<WebhookEvent, string> = {
  alert: 'Alerts',
  'alert.withheld': 'Alerts whose names a site withheld',
  'threat.added': 'New threats',
  'threat.removed': 'Removed threats',
};
const STYLES: Record<Webhook['style'], string> = {
  json: 'JSON',
  slack: 'Slack messages',
  teams: 'Teams messages',
  discord: 'Discord messages',
  ntfy: 'ntfy notifications',
};

export function describeSettings({ events, style }: Webhook): string {
  const words = new Intl.ListFormat('en-GB').format(events.map((event) => EVENTS[event].toLowerCase()));
  return `${words}, as ${STYLES[style]}`;
}

export function settingsIn(values: Record<string, string>): Settings {
  const events = (Object.keys(EVENTS) as WebhookEvent[]).filter((event) => values[event]);
  if (events.length === 0) throw new Error('Choose at least one kind of event');
  return { events, name: values.name ?? '', style: (values.style || undefined) as Settings['style'] };
}

export function WebhookFields({ events, style, name }: Settings): VNode {
  return (
    <>
      <Optional
        label="Name"
        name="name"
        maxLength={100}
        defaultValue={name}
        placeholder="Optional, such as On-call channel"
      />
      <fieldset class="ticks">
        <legend>Events</legend>
        {Object.entries(EVENTS).map(([event, words]) => (
          <Check key={event} name={event} defaultChecked={events.includes(event as WebhookEvent)}>
            {words}
          </Check>
        ))}
        <small>Alerts come on any plan, and threats on a paid one.</small>
      </fieldset>
      <Select
        label="Format"
        name="style"
        options={style ? STYLES : { '': 'By the URL: a chat message, or else JSON', ...STYLES }}
        value={style}
      />
    </>
  );
}

export function titleOf({ name, url, url_ending }: Webhook): string {
  const address = url_ending ? `${url}/…${url_ending}` : url;
  return name ? `${name} (${address})` : address;
}

export function Status({ enabled, failing_since, last_error }: Webhook): VNode {
  if (!enabled) return <Badge tone="bad">off</Badge>;
  return failing_since || last_error ? <Badge tone="warn">failing</Badge> : <Badge tone="good">on</Badge>;
}
