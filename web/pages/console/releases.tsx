import type { VNode } from 'preact';
import { operate, useOperation } from '../../lib/admin.js';
import { Card, Name, Time } from '../../parts/basics.js';
import { Table } from '../../parts/table.js';
import { Action, toast } from '../../parts/toasts.js';

async function undo(domain: string): Promise<void> {
  const { retracted } = await operate('held unrelease', { domain });
  toast(`${domain} is protected again${retracted ? ', and is off the list' : ''}.`);
}

/** Shows the names that an operator has listed even though the guard against false positives had held them back. */
export function Releases(): VNode | null {
  const releases = useOperation('held releases', {}).data;
  if (!releases?.length) return null;
  return (
    <Card title="Listed in spite of the guard">
      <p class="muted">Each name is protected again once the sources that you reviewed stop reporting it.</p>
      <Table
        rows={releases}
        keyOf={({ domain }) => domain}
        empty=""
        columns={{
          Domain: ({ domain }) => <Name>{domain}</Name>,
          'Reviewed sources': ({ sources }) => sources.join(', '),
          Since: ({ created_at }) => <Time at={created_at} />,
          Actions: ({ domain }) => (
            <Action label={`Protect again: ${domain}`} onClick={() => undo(domain)}>
              Protect again
            </Action>
          ),
        }}
      />
    </Card>
  );
}
