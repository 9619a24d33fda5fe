import type { VNode } from 'preact';
import { operate, type RowOf } from '../../lib/admin.js';
import { EvidenceLink } from '../../parts/allow.js';
import { Name, Time } from '../../parts/basics.js';
import { Ask } from '../../parts/dialog.js';
import { Labelled } from '../../parts/form.js';
import { Table } from '../../parts/table.js';

type Appeal = RowOf<'appeals list'>;

export function Appeals({ appeals }: { appeals: Appeal[] }): VNode {
  const decision = ({ id, domain }: Appeal, verb: string, status: 'approved' | 'rejected', effect: string): VNode => (
    <Ask<'answer'>
      verb={verb}
      subject={`the appeal for ${domain}`}
      onSubmit={({ answer }) => operate('appeals decide', { id, status, answer })}
    >
      <p>{effect}</p>
      <Labelled label="Your answer (optional)">
        {(ids) => <textarea {...ids} name="answer" rows={3} maxLength={2000} />}
      </Labelled>
    </Ask>
  );
  return (
    <Table
      rows={appeals}
      keyOf={({ id }) => id}
      empty="No appeals are waiting."
      columns={{
        For: ({ domain }) => <Name>{domain}</Name>,
        Appeal: ({ message, contact }) => (
          <>
            <blockquote>{message}</blockquote>
            <span class="muted">{contact}</span>
          </>
        ),
        Sent: ({ created_at }) => <Time at={created_at} />,
        Actions: (appeal) => (
          <>
            <EvidenceLink domain={appeal.domain} />
            {decision(
              appeal,
              'Approve',
              'approved',
              `${appeal.domain} goes on the allowlist, and comes off every list with all that it covers.${appeal.parents.map((parent) => ` ${parent} comes off too, since blocking that would block it.`).join('')}`,
            )}
            {decision(appeal, 'Reject', 'rejected', 'The listing stays.')}
          </>
        ),
      }}
    />
  );
}
