import type { VNode } from 'preact';
import { changedIn, type Input, useOperation } from '../../lib/admin.js';
import { matches } from '../../lib/format.js';
import type { AccountPageProps } from '../../lib/page.js';
import { AllowFields, AllowFor, allow, EvidenceLink, removeAllow } from '../../parts/allow.js';
import { Card, Heading, Name, Time, When } from '../../parts/basics.js';
import { Field, Form } from '../../parts/form.js';
import { Search } from '../../parts/search.js';
import { Table } from '../../parts/table.js';
import { Action } from '../../parts/toasts.js';

export function Allowed(place: AccountPageProps): VNode {
  const { q } = place.query;
  return (
    <>
      <Heading title="Allowlist">
        An allowed name, URL, address or range stays off every list. So does all that it covers, such as subdomains, and
        all that would block it, such as its parents.
      </Heading>
      <Card>
        <Form inline clears submit="Allow" onSubmit={(values) => allow(changedIn<Input<'allow'>>(values))}>
          <Field label="Domain, URL or address" name="domain" placeholder="example.org" />
          <AllowFields />
        </Form>
      </Card>
      <Card>
        <search class="inline">
          <Search label="Search" place={place} />
        </search>
        <When loaded={useOperation('allows list', {})}>
          {(rules) => (
            <Table
              rows={rules.filter(({ domain, note }) => matches(`${domain} ${note}`, q))}
              keyOf={({ domain }) => domain}
              empty={q ? 'Nothing allowed matches.' : 'The allowlist is empty. Popular sites are protected without it.'}
              columns={{
                Allowed: ({ domain }) => <Name>{domain}</Name>,
                Why: ({ note }) => note || null,
                Since: ({ created_at }) => <Time at={created_at} />,
                Ends: ({ expires_at }) => <Time at={expires_at} />,
                Actions: (rule) => (
                  <>
                    <EvidenceLink domain={rule.domain} />
                    <AllowFor domain={rule.domain} present={rule} />
                    <Action label={`Remove ${rule.domain}`} onClick={() => removeAllow(rule.domain)}>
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
