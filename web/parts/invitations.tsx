import type { VNode } from 'preact';
import type { Operations } from '../lib/admin.js';
import { Card, Time, When } from './basics.js';
import { Ask } from './dialog.js';
import { Table } from './table.js';

/** `email` narrows the list to one account's invitations. */
export function Invitations({ api, email }: { api: Operations; email?: string }): VNode {
  return (
    <Card title="Open invitations">
      <When loaded={api.useOperation('invitations list', { email })}>
        {(invitations) => (
          <Table
            rows={invitations}
            keyOf={({ id }) => id}
            empty="No link is waiting to be used."
            columns={{
              For: ({ email }) => <strong>{email ?? 'Whoever has the link'}</strong>,
              Makes: ({ operator, role, account }) =>
                role ? `${role} of ${account}` : operator ? 'an operator' : 'a password',
              Ends: ({ expires_at }) => <Time at={expires_at} />,
              Actions: ({ id, email }) => (
                <Ask
                  verb="Withdraw"
                  subject={`the link for ${email ?? 'a first operator'}`}
                  danger
                  onSubmit={() => api.operate('invitations withdraw', { id })}
                >
                  <p>The link stops working.</p>
                </Ask>
              ),
            }}
          />
        )}
      </When>
    </Card>
  );
}
