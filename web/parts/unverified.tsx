import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { ask } from '../lib/api.js';
import type { AccountPageProps } from '../lib/page.js';
import { Card } from './basics.js';
import { Form } from './form.js';

export function mustVerify({ site, account }: Pick<AccountPageProps, 'site' | 'account'>): boolean {
  return site.mail && !account.verified;
}

export function Unverified({ email }: { email: string }): VNode {
  const [sent, setSent] = useState(false);
  async function resend(): Promise<void> {
    setSent(false);
    await ask('POST /app/account/verify/send', {});
    setSent(true);
  }
  return (
    <Card title="Verify your address">
      <p>
        Open the link that we mailed to <strong>{email}</strong>. Until then you can't make keys or sensors, or pay.
      </p>
      <Form
        submit="Send the mail again"
        onSubmit={resend}
        beside={<span role="status">{sent && 'Sent. The link works for a day.'}</span>}
      />
    </Card>
  );
}
