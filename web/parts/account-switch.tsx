import type { VNode } from 'preact';
import type { AccountRecord, PersonRecord } from '../../src/contract/dashboard/records.js';
import { openAccount } from '../lib/open-account.js';
import { titleOfAccount } from '../lib/roles.js';
import { Select } from './form.js';

/** Says whose account the pages show, for anyone who isn't simply working in their own. */
export function AccountSwitch({ account, person }: { account: AccountRecord; person: PersonRecord }): VNode | null {
  const choices = [
    ...person.accounts,
    ...(person.accounts.some(({ id }) => id === account.id) ? [] : [{ ...account, locked: false }]),
  ];
  if (choices.length === 1 && account.email === person.email && account.role === 'owner') return null;
  const options = Object.fromEntries(
    choices.map((own) => [own.id, `${titleOfAccount(own)}${own.locked ? ' (needs a second factor)' : ''}`]),
  );
  const choose = (id: string): void =>
    openAccount(id, choices.find((own) => own.id === id)?.locked ? '/security' : '/alerts');
  return (
    <div class="switch">
      <Select label="Working in" name="account" options={options} value={account.id} onChoose={choose} />
      <span class="muted">
        as {account.role}, signed in as {person.email}
      </span>
    </div>
  );
}
