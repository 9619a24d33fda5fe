import type { VNode } from 'preact';
import { operate, useOperation } from '../../lib/admin.js';
import { Card, Heading, Name, When } from '../../parts/basics.js';
import { agreesToEffects } from '../../parts/effects.js';
import { Field, Form } from '../../parts/form.js';
import { Table } from '../../parts/table.js';
import { Action, toast } from '../../parts/toasts.js';

async function watch({ domain }: Record<'domain', string>): Promise<void> {
  if (await agreesToEffects('Watch', domain)) await operate('watch add', { domain });
}

async function remove(domain: string): Promise<void> {
  await operate('watch remove', { domain });
  toast(`${domain} is no longer watched.`, () => operate('watch add', { domain }));
}

export function Watch(): VNode {
  return (
    <>
      <Heading title="Watched domains">
        Sensors look for imitations of these, beside a built-in list of much-phished brands. A watched domain is never
        listed itself.
      </Heading>
      <Card>
        <Form<'domain'> inline clears submit="Watch" onSubmit={watch}>
          <Field label="Your domain" name="domain" placeholder="example.org" />
        </Form>
        <When loaded={useOperation('watch list', {})}>
          {(domains) => (
            <Table
              rows={domains}
              keyOf={({ domain }) => domain}
              empty="Only the built-in brands are watched."
              columns={{
                Domain: ({ domain }) => <Name>{domain}</Name>,
                Actions: ({ domain }) => (
                  <Action label={`Remove ${domain}`} onClick={() => remove(domain)}>
                    Remove
                  </Action>
                ),
              }}
            />
          )}
        </When>
      </Card>
    </>
  );
}
