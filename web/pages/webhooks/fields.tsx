import type { VNode } from 'preact';
import { areUsualKinds, KIND_NAMES, KIND_TITLES, type KindName, USUAL_KINDS } from '../../../src/contract/kinds.js';
import type { RowOf } from '../../lib/admin.js';
import { Badge } from '../../parts/basics.js';
import { Check, Optional, Select } from '../../parts/form.js';

export type Webhook = RowOf<'webhooks list'>;
type Settings = Pick<Webhook, 'events' | 'name'> & { style?: Webhook['style']; kind?: KindName[] | null };
type WebhookEvent = Webhook['events'][number];

export const EVENTS: Record<WebhookEvent, string> = {
  alert: 'Alerts',
  'alert.withheld': 'Alerts whose names a site withheld',
  'watch.match': 'Imitations of watched domains',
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

export function describeSettings({ events, style, kind }: Webhook): string {
  const listed = (words: string[]): string => new Intl.ListFormat('en-GB').format(words);
  const kinds = kind ? ` (${listed(kind.map((name) => KIND_TITLES[name]))})` : '';
  return `${listed(events.map((event) => EVENTS[event].toLowerCase()))}${kinds}, as ${STYLES[style]}`;
}

export function settingsIn(values: Record<string, string>, before?: Webhook): Settings & { kind?: KindName[] } {
  const events = (Object.keys(EVENTS) as WebhookEvent[]).filter((event) => values[event]);
  if (events.length === 0) throw new Error('Choose at least one kind of event');
  const kinds = KIND_NAMES.filter((kind) => values[`kind.${kind}`]);
  if (kinds.length === 0) throw new Error('Choose at least one of domains, URLs and addresses');
  // A webhook that names its kinds gets extra fields in each record. So a webhook that never named any, and still wants
  // only domains, is saved without kinds and keeps its format.
  const kind = areUsualKinds(kinds) && !before?.kind ? undefined : kinds;
  return { events, kind, name: values.name ?? '', style: (values.style || undefined) as Settings['style'] };
}

export function WebhookFields({ events, style, name, kind: kinds }: Settings): VNode {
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
        <small>Alerts come on any plan, and the other events on a paid one.</small>
      </fieldset>
      <fieldset class="ticks">
        <legend>Threats to send</legend>
        {KIND_NAMES.map((kind) => (
          <Check key={kind} name={`kind.${kind}`} defaultChecked={(kinds ?? USUAL_KINDS).includes(kind)}>
            {KIND_TITLES[kind]}
          </Check>
        ))}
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
