import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Site } from '../../src/contract/dashboard/records.js';
import { ask } from '../lib/api.js';
import { Card } from './basics.js';
import { Form } from './form.js';

export function mustVerify({ mail, person }: Site): boolean {
  return mail && !person?.verified;
}

export function Unverified({ site }: { site: Site }): VNode {
  const [sent, setSent] = useState(false);
  async function resend(): Promise<void> {
    setSent(false);
    await ask('POST /app/account/verify/send', {});
    setSent(true);
  }
  return (
    <Card title="Verify your address">
      <p>
        Open the link that we mailed to <strong>{site.person?.email}</strong>. Until then you can look around, but can't
        make keys, change anything or pay.
      </p>
      <Form
        submit="Send the mail again"
        onSubmit={resend}
        beside={<span role="status">{sent && 'Sent. The link works for a day.'}</span>}
      />
    </Card>
  );
}
