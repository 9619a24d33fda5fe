import type { VNode } from 'preact';
import { type Output, OWN } from '../../lib/admin.js';
import { href } from '../../lib/router.js';
import { Card, When } from '../../parts/basics.js';
import { Form, Select } from '../../parts/form.js';
import { toast } from '../../parts/toasts.js';

type Choice = Output<'alerts mail'>['send'];

const CHOICES: Record<Choice, string> = {
  urgent: 'Urgent alerts at once, and the rest daily',
  all: 'Every alert at once',
  daily: 'One digest a day',
  none: 'No mail',
};

export function MailChoice({ hasMail, operator }: { hasMail: boolean; operator: boolean }): VNode {
  return (
    <Card
      title="Mail"
      aside={
        hasMail &&
        operator && (
          <span class="muted">For your own and your customers' sensors. Each person chooses for themselves.</span>
        )
      }
    >
      {hasMail ? (
        <Chooser />
      ) : (
        <p>
          This service sends no mail
          {operator && (
            <>
              {' '}
              until it is started with <code>--smtp-url</code> and <code>--mail-from</code>
            </>
          )}
          . A <a href={href('/webhooks')}>webhook</a> can bring alerts to your chat or ticket system.
        </p>
      )}
    </Card>
  );
}

function Chooser(): VNode {
  async function save(send: Choice, before: Choice): Promise<void> {
    await OWN.operate('alerts mail', { send });
    toast(`Saved: ${CHOICES[send].toLowerCase()}.`, () => OWN.operate('alerts mail', { send: before }));
  }
  return (
    <When loaded={OWN.useOperation('alerts mail', {})}>
      {({ email, send }) => (
        <Form<'send'> inline submit="Save" onSubmit={(values) => save(values.send as Choice, send)}>
          <Select key={send} label={`Send to ${email}`} name="send" options={CHOICES} value={send} />
        </Form>
      )}
    </When>
  );
}
