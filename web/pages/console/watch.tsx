import type { VNode } from 'preact';
import { change } from '../../lib/api.js';
import { useLoad } from '../../lib/load.js';
import { Card, Heading, Name, When } from '../../parts/basics.js';
import { Field, Form } from '../../parts/form.js';
import { Table } from '../../parts/table.js';
import { Action } from '../../parts/toasts.js';

export function Watch(): VNode {
  return (
    <>
      <Heading title="Watched domains">
        Sensors look for imitations of these, beside a built-in list of much-phished brands.
      </Heading>
      <Card>
        <Form<'domain'>
          inline
          clears
          submit="Watch"
          onSubmit={(values) => change('POST /app/console/watch/add', values)}
        >
          <Field label="Your domain" name="domain" placeholder="example.org" />
        </Form>
        <When loaded={useLoad('GET /app/console/watch', {})}>
          {(domains) => (
            <Table
              rows={domains}
              keyOf={(domain) => domain}
              empty="Only the built-in brands are watched."
              columns={{
                Domain: (domain) => <Name>{domain}</Name>,
                Actions: (domain) => (
                  <Action
                    label={`Remove ${domain}`}
                    onClick={() => change('POST /app/console/watch/remove', { domain })}
                  >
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
