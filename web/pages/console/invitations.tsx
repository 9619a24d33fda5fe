import type { VNode } from 'preact';
import { operate } from '../../lib/admin.js';
import { Ask, showSecret } from '../../parts/dialog.js';
import { Check, Field } from '../../parts/form.js';

async function invite({
  email,
  operator,
  new_owner,
}: Record<'email' | 'operator' | 'new_owner', string>): Promise<unknown> {
  const { link } = await operate('accounts invite', {
    email,
    operator: Boolean(operator),
    new_owner: Boolean(new_owner),
  });
  return showSecret(`A link for ${email}`, link);
}

export function Invite(): VNode {
  return (
    <Ask verb="Invite" subject="someone" onSubmit={invite}>
      <p>You get a one-time link to pass on. It makes the account, or resets its password.</p>
      <Field label="E-mail address" name="email" type="email" />
      <Check name="operator">Whoever uses the link becomes an operator</Check>
      <Check name="new_owner">Someone else may have signed up with this address</Check>
      <small>
        With either box ticked, using the link ends the keys, profiles, sensors and webhooks of an account whose address
        was never verified.
      </small>
    </Ask>
  );
}
