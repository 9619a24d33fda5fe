import type { VNode } from 'preact';
import { useLoad } from '../../lib/load.js';
import { allow, EvidenceLink, removeAllow } from '../../parts/allow.js';
import { Card, Heading, Name, Time, When } from '../../parts/basics.js';
import { Field, Form } from '../../parts/form.js';
import { Table } from '../../parts/table.js';
import { Action } from '../../parts/toasts.js';

export function Allowed(): VNode {
  return (
    <>
      <Heading title="Allowlist">An allowed name stays off every list, with its subdomains and its parents.</Heading>
      <Card>
        <Form<'domain'> inline clears submit="Allow" onSubmit={({ domain }) => allow(domain)}>
          <Field label="Domain" name="domain" placeholder="example.org" />
        </Form>
        <When loaded={useLoad('GET /app/console/allowed', {})}>
          {(rules) => (
            <Table
              rows={rules}
              keyOf={({ domain }) => domain}
              empty="The allowlist is empty. Popular sites are protected without it."
              columns={{
                Domain: ({ domain }) => <Name>{domain}</Name>,
                Since: ({ created_at }) => <Time at={created_at} />,
                Ends: ({ expires_at }) => <Time at={expires_at} />,
                Actions: ({ domain }) => (
                  <>
                    <EvidenceLink domain={domain} />
                    <Action label={`Remove ${domain}`} onClick={() => removeAllow(domain)}>
                      Remove
                    </Action>
                  </>
                ),
              }}
            />
          )}
        </When>
      </Card>
    </>
  );
}
