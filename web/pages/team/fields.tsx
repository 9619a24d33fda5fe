import type { VNode } from 'preact';
import type { Role } from '../../../src/contract/admin/permissions.js';
import type { AccountRecord } from '../../../src/contract/dashboard/records.js';
import type { RowOf } from '../../lib/admin.js';
import { ROLE_CHOICES, titleOfAccount } from '../../lib/roles.js';
import { Check, Select } from '../../parts/form.js';

type Member = RowOf<'members list'>;

export interface RoleFieldsProps {
  account: AccountRecord;
  customers: RowOf<'customers list'>[];
  member?: Member;
}

const ONLY = 'only ';

export function membershipIn(values: Record<string, string>): { role: Role; only: string[] } {
  const ticked = Object.keys(values).filter((name) => name.startsWith(ONLY));
  return { role: values.role as Role, only: ticked.map((name) => name.slice(ONLY.length)) };
}

export function RoleFields({ account, customers, member }: RoleFieldsProps): VNode {
  return (
    <>
      <Select
        label="Role"
        name="role"
        options={ROLE_CHOICES}
        value={member?.role ?? (account.provider ? 'viewer' : 'technician')}
      />
      {account.operator && (
        <p class="notice warn">
          This is an operator's account. Each of its people sees internal threats and every account's alerts, and an
          owner runs the whole service.
        </p>
      )}
      {customers.length > 0 && (
        <fieldset class="ticks scrolls">
          <legend>Only in these accounts (with none ticked, in all)</legend>
          {[account, ...customers].map((own) => (
            <Check key={own.id} name={ONLY + own.email} defaultChecked={member?.only?.includes(own.email)}>
              {titleOfAccount(own)}
            </Check>
          ))}
        </fieldset>
      )}
    </>
  );
}
