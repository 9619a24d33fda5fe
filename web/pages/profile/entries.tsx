import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { counted } from '../../lib/format.js';
import { SPANS } from '../../parts/allow.js';
import { Badge, Card, Name, Time } from '../../parts/basics.js';
import { Field, Form, Select } from '../../parts/form.js';
import { Table } from '../../parts/table.js';
import { Action } from '../../parts/toasts.js';
import { addEntry, type Entry, removeEntry } from './change-entry.js';
import type { ProfileProps } from './props.js';
import { mayChange } from './props.js';

export function Entries(props: ProfileProps): VNode {
  const { id, entries, inherited } = props.profile;
  const isEditable = mayChange(props.profile);
  const [doubt, setDoubt] = useState<{ domain: string; span: string; warning: string }>();

  async function add({ kind, domain: typed, span }: Record<'kind' | 'domain' | 'span', string>): Promise<void> {
    setDoubt(undefined);
    if (kind === 'block') {
      const { domain, warning } = await props.api.operate('profiles explain', { id, domain: typed.trim() });
      if (warning) return setDoubt({ domain, span, warning });
    }
    await addEntry(props, kind as Entry['kind'], typed.trim(), span);
  }
  async function blockAnyway(domain: string, span: string): Promise<void> {
    await addEntry(props, 'block', domain, span);
    setDoubt(undefined);
  }

  return (
    <Card title="This network's own names" aside={<span class="muted">{counted(entries.length, 'name')}</span>}>
      <p class="muted">
        Each covers its subdomains. When you allow a name, its listed parent stays blocked. Only this network, and any
        profile that inherits from it, is affected.
      </p>
      {isEditable && (
        <Form inline submit="Add" onSubmit={(values, form) => add(values).then(() => emptyDomain(form))}>
          <Select label="Rule" name="kind" options={{ allow: 'Allow', block: 'Block' }} />
          <Field label="Domain" name="domain" placeholder="example.org" />
          <Select label="How long" name="span" options={SPANS} />
        </Form>
      )}
      {doubt && (
        <div class="notice warn stack" role="alert">
          <p>{doubt.warning}</p>
          <div class="buttons">
            <Action onClick={() => blockAnyway(doubt.domain, doubt.span)}>Block it anyway</Action>
            <Action onClick={() => setDoubt(undefined)}>Cancel</Action>
          </div>
        </div>
      )}
      <Table
        rows={entries}
        keyOf={({ domain }) => domain}
        empty="This network has no allows or blocks of its own."
        columns={{
          Domain: ({ domain }) => <Name>{domain}</Name>,
          Rule: ({ kind }) => <Badge tone={kind === 'allow' ? 'good' : 'bad'}>{kind}</Badge>,
          Since: ({ created_at }) => <Time at={created_at} />,
          Ends: ({ expires_at }) => <Time at={expires_at} />,
          Actions: (entry) =>
            isEditable && (
              <Action label={`Remove ${entry.domain}`} onClick={() => removeEntry(props, entry)}>
                Remove
              </Action>
            ),
        }}
      />
      {inherited.length > 0 && (
        <>
          <h3>Inherited names</h3>
          <p class="muted">These apply too. To overrule one, add a rule of this network's own for the same name.</p>
          <Table
            rows={inherited}
            keyOf={({ domain }) => domain}
            empty=""
            columns={{
              Domain: ({ domain }) => <Name>{domain}</Name>,
              Rule: ({ kind }) => <Badge tone={kind === 'allow' ? 'good' : 'bad'}>{kind}</Badge>,
              From: ({ from }) => from.name,
              Ends: ({ expires_at }) => <Time at={expires_at} />,
            }}
          />
        </>
      )}
    </Card>
  );
}

/** Clears only the domain. The other fields keep their values, so that the user can add more names in the same way. */
function emptyDomain(form: HTMLFormElement): void {
  (form.elements.namedItem('domain') as HTMLInputElement).value = '';
}
