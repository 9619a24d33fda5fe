import type { VNode } from 'preact';
import { OWN } from '../lib/admin.js';
import type { AccountPageProps } from '../lib/page.js';
import { titleOfAccount } from '../lib/roles.js';
import { Card, Heading } from '../parts/basics.js';
import { LogTable } from '../parts/log-table.js';

export function AuditLog(props: AccountPageProps): VNode {
  const { account, query } = props;
  return (
    <>
      <Heading title="Audit log">Who changed what in {titleOfAccount(account)}, for a year.</Heading>
      <Card>
        <LogTable
          loaded={OWN.useOperation('accounts log', { email: account.email, after: query.after }, 10_000)}
          place={props}
        />
      </Card>
    </>
  );
}
